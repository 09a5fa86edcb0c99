"""A history of the hidden cards that fits all that a seat saw. This code also runs compiled.

Each card is traced back at random, from where it was seen or may now lie, to a mix that it was seen
to enter. No more cards may go between two mixes than did. That is an integer multi-commodity flow,
solved by rip-up and reroute: a card that finds no room takes another's, which is then traced again.
A link that is often fought over is tried less.
"""

from typing import Any

_FULL = 1e-4  # the weight of a link that has no room, at first
_MOST_RIPPED = 10_000  # as the problem is NP-hard; cards with no route then fill the places left


class Mix:
    """A shuffle or a hidden pick, as one seat saw it."""

    def __init__(self, lacking: tuple[Any, ...]) -> None:
        self.lacking = lacking
        self.seen_in: list[Any] = []  # cards that were seen to go in, and not to come out
        self.seen_out: list[Any] = []  # and the other way round
        self.sources: list[Mix] = []  # for each unseen card that went in, the mix that it left
        self.merged_into: Mix | None = None
        self.node: Any = None

    def came_out(self, card: Any) -> None:
        if card in self.seen_in:
            self.seen_in.remove(card)
        else:
            self.seen_out.append(card)

    def merged(self) -> "Mix":
        mix = self
        while mix.merged_into is not None:
            mix = mix.merged_into
        return mix


def simplified(mixes: list[Mix]) -> list[Mix]:
    """Merge each mix that tells the seat nothing, as whether it was noted may hang on a secret."""
    while True:
        kept = []
        for mix in mixes:
            mix.sources = sources = [source.merged() for source in mix.sources]
            if mix.seen_in or (sources and mix.lacking) or are_several(sources):
                kept.append(mix)
            elif sources:
                mix.merged_into = sources[0]
                for card in mix.seen_out:
                    sources[0].came_out(card)
        if len(kept) == len(mixes):
            return kept
        mixes = kept


def are_several(mixes: list[Mix]) -> bool:
    return any(mix is not mixes[0] for mix in mixes)


class Link:
    """A way into a node: unseen from an earlier one or, with no source, as one known card."""

    def __init__(self, source: "Node | None", target: "Node") -> None:
        self.source, self.target = source, target
        self.room, self.when_full = 0, _FULL
        self.routes: list[Route] = []

    def widen(self, change: int) -> None:
        self.room += change
        self.target.room += change

    def weight(self) -> float:
        return (self.room or self.when_full) * (1 if self.source is None else self.source.chance)


class Node:
    """A mix, with the room that is left in each way into it."""

    def __init__(self, mix: Mix, number: int) -> None:
        self.number = self.earliest = number  # the first node that can lead to this one
        self.lacking = dict.fromkeys(mix.lacking)
        self.room = 0
        self.chance = 0.0  # that a card which leaves it is the one being traced
        self.entries: dict[Any, Link] = {}  # by card
        self.links: dict[int, Link] = {}  # by their source's number
        for card in mix.seen_in:
            if card not in self.entries:
                self.entries[card] = Link(None, self)
            self.entries[card].widen(1)
        for source in mix.sources:
            if source.node.number not in self.links:
                self.links[source.node.number] = Link(source.node, self)
                self.earliest = min(self.earliest, source.node.earliest)
            self.links[source.node.number].widen(1)

    def weigh(self, card: Any) -> None:
        total = 0.0
        if card not in self.lacking:
            for link in self.links.values():
                total += link.weight()
            if card in self.entries:
                total += self.entries[card].weight()
        self.chance = total / (self.room or 1)

    def way_in(self, card: Any, rng: Any) -> Any:
        """At random, by the chance that the card came that way."""
        chosen, left = self.entries.get(card), rng.random() * self.chance * (self.room or 1)
        if chosen is not None:
            left -= chosen.weight()
        for link in self.links.values():
            if left >= 0 and link.weight() > 0:
                chosen, left = link, left - link.weight()
        return chosen


class Route:
    """How one card came to leave a node."""

    def __init__(self, card: Any, end: Node) -> None:
        self.card, self.end = card, end
        self.links: list[Link] = []

    def trace(self, nodes: list[Node], rng: Any) -> list["Route"]:
        """Gives the routes that it has ripped up."""
        for number in range(self.end.earliest, self.end.number + 1):
            nodes[number].weigh(self.card)
        path, ripped = [], []
        node = self.end if self.end.chance > 0 else None
        while node is not None:
            path.append(node.way_in(self.card, rng))
            node = path[-1].source
        for link in path:
            if not link.room:
                link.when_full /= 2
                ripped.append(link.routes[rng.integers(len(link.routes))])
                ripped[-1].rip_up()
            link.widen(-1)
            link.routes.append(self)
        self.links = path
        return ripped

    def rip_up(self) -> None:
        for link in self.links:
            link.widen(1)
            link.routes.remove(self)
        self.links = []


def deal(mixes: list[Mix], pools: list[Mix], rng: Any) -> None:
    """Put each pool's cards (`seen_out`) in the order of its places (`sources`)."""
    nodes: list[Node] = []
    routes = []
    for mix in mixes + pools:
        mix.node = Node(mix, len(nodes))
        nodes.append(mix.node)
    for mix in mixes:
        routes += [Route(card, mix.node) for card in mix.seen_out]
    unseen = [Route(card, pool.node) for pool in pools for card in pool.seen_out]
    if voids := [node.lacking for node in nodes if node.lacking]:
        # Those with the fewest places go first, which keeps the odds even.
        unseen.sort(key=lambda route: -sum(route.card in void for void in voids))
    waiting, ripped = (routes + unseen)[::-1], 0
    while waiting and ripped < _MOST_RIPPED:
        again = waiting.pop().trace(nodes, rng)
        waiting += again
        ripped += len(again)
    for pool in pools:
        unrouted = [route for route in unseen if route.end is pool.node and not route.links]
        for link in pool.node.links.values():
            rng.shuffle(link.routes)
        pool.seen_out = [
            (pool.node.links[source.node.number].routes or unrouted).pop().card
            for source in pool.sources
        ]

"""A small hidden-role game, for 5 to 9."""

import gamelab as gl


def wary(view, actions, rng):
    """Keepers trust those who have seen the fewest wrecks. Wreckers douse whenever they can."""
    if actions[0].verb == "tend":
        return actions[-1]
    blame, roles = view["wrecks_seen"], view["role"]
    if roles[view["seat"]] == "wrecker" and actions[0].verb == "accuse":
        actions = [move for move in actions if roles[move.arguments[0]] != "wrecker"] or actions
    rng.shuffle(actions)
    if actions[0].verb == "call":
        return min(actions, key=lambda move: blame[move.arguments[0]])
    return max(actions, key=lambda move: blame[move.arguments[0]])


@gl.compiled
class Lighthouse(gl.Game):
    """Keepers guide ships home, while wreckers among them, who know each other, douse the lamp.

    Each night's warden looks at the weather, and calls one other to the lamp. If either douses it,
    or there is a gale, the ship is wrecked, and everyone secretly accuses someone. A player who is
    accused by more than half is locked up, and shows their role.
    """

    players = gl.Knob(7, low=5, high=9)
    ships = gl.Knob(4, low=1, high=8, doc="Ships home that win for the keepers.")
    wrecks = gl.Knob(4, low=1, high=8, doc="Wrecks that win for the wreckers.")
    gales = gl.Knob(2, low=0, high=8, doc="Of the 16 weather cards.")

    role = gl.Secret(allies=["wrecker"])
    weather = gl.Pile(seen_by="nobody")
    past_weather = gl.Pile(seen_by="nobody")

    seats = "players"
    bots = [wary]
    seat_counts = ["wrecks_seen"]
    metrics = {"keepers_win_rate": gl.rate("end == 'home'", doc="Games that the keepers win.")}

    def start(self):
        wreckers = self.players // 3
        self.role.deal(["wrecker"] * wreckers + ["keeper"] * (self.players - wreckers))
        self.weather.add(["gale"] * self.gales + ["calm"] * (16 - self.gales))
        self.weather.shuffle()
        self.free, self.wrecks_seen = list(range(self.players)), [0] * self.players
        self.home, self.wrecked, self.warden = 0, 0, -1
        self.next_night()

    def next_night(self):
        if self.home == self.ships or all(self.role[seat] == "keeper" for seat in self.free):
            self.finish(self.role.holders("keeper"), end="home")
        elif self.wrecked == self.wrecks or len(self.free) < 3:
            self.finish(self.role.holders("wrecker"), end="wrecked")
        else:
            self.warden = next((seat for seat in self.free if seat > self.warden), self.free[0])
            self.weather.peek(self.warden, 1)
            self.ask(self.warden, self.call, self.others)

    def others(self, seat):
        return [other for other in self.free if other != seat]

    def lamps(self, seat):
        return ["light", "douse"] if self.role[seat] == "wrecker" else ["light"]

    @gl.verb
    def call(self, seat):
        """Call someone to the lamp."""
        self.log(f"calls seat {seat} to the lamp")
        self.ask([self.warden, seat], self.tend, self.lamps)
        self.later(self.sail, [self.warden, seat])

    @gl.verb
    def tend(self, lamp):
        """Tend the lamp."""

    def sail(self, crew):
        if self.weather.draw(self.past_weather) == ["gale"] or "douse" in self.answers:
            self.log("the ship is wrecked")
            self.wrecked += 1
            for seat in crew:
                self.wrecks_seen[seat] += 1
            self.ask(self.free, self.accuse, self.others)
            self.later(self.judge)
        else:
            self.log("the ship comes home")
            self.home += 1
        self.later(self.next_night)

    @gl.verb
    def accuse(self, seat):
        """Accuse someone of the wreck."""

    def judge(self):
        votes = self.answers
        accused = max(self.free, key=votes.count)
        if 2 * votes.count(accused) > len(self.free):
            self.log(f"seat {accused}, a {self.role[accused]}, is locked up")
            self.count("locked_up", role=self.role[accused])
            self.role.reveal(accused)
            self.free.remove(accused)

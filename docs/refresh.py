"""Fill each `<!-- describe: GAME -->` block in the docs from that game's declarations."""

import re
from pathlib import Path

import gamelab as gl

BLOCK = re.compile(r"(<!-- describe: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def tables(game: str) -> str:
    lines = []
    for header, rows in gl.describe(game).sections.items():
        body = [(f"`{name}`", *rest) for name, *rest in rows]
        lines += ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *body)]
        lines.append("")
    return "\n".join(lines)


def refreshed(text: str) -> str:
    return BLOCK.sub(lambda block: block[1] + tables(block[2]) + block[3], text)


if __name__ == "__main__":
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8")

"""Write the API reference, and fill each `<!-- describe: GAME -->` block from that game."""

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
    import api

    Path(__file__).with_name("api.md").write_text(api.page(), "utf-8")
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8")

"""Write the API reference, and fill each `<!-- describe: GAME -->` block from that game."""

import re
from pathlib import Path

import gamelab as gl

BLOCK = re.compile(r"(<!-- describe: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def tables(game: str) -> str:
    lines = []
    described = gl.describe(game)
    for header, rows in described.sections.items():
        body = [(f"`{name}`", *rest) for name, *rest in rows]
        lines += ["| " + " | ".join(row) + " |" for row in (header, ["---"] * len(header), *body)]
        lines.append("")
    heading = "[A variant](variants.md) may replace these rules:"
    return "\n".join([*lines, heading, "", "```py", described.rules, "```", ""])


def refreshed(text: str) -> str:
    return BLOCK.sub(lambda block: block[1] + tables(block[2]) + block[3], text)


if __name__ == "__main__":
    import api

    Path(__file__).with_name("api.md").write_text(api.page(), "utf-8")
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8")

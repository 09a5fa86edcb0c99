"""Running code as a notebook does, which keeps its source."""

import linecache


def run_cell(text, scope):
    name = f"<cell {len(linecache.cache)} {hash(text)}>"
    linecache.cache[name] = len(text), None, text.splitlines(True), name
    exec(compile(text, name, "exec"), scope)
    return scope

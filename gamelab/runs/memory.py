"""How much more memory this process may take."""

from contextlib import suppress
from pathlib import Path

import psutil

# A container's limit under cgroups 2 and 1. psutil sees only the machine's.
_CONTAINERS = ("memory.max", "memory/memory.limit_in_bytes")


def free_memory() -> int:
    process, room = psutil.Process(), [psutil.virtual_memory().available]
    for limit in _CONTAINERS:
        with suppress(OSError, ValueError):
            room.append(int(Path("/sys/fs/cgroup", limit).read_text()) - process.memory_info().rss)
    if hasattr(psutil, "RLIMIT_AS") and (most := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(most - process.memory_info().vms)
    return max(min(room), 0)

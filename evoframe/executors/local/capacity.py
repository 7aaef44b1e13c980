"""How many worker processes this machine has room for."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
from joblib import cpu_count

_MEMORY_OF_A_PROCESS = 350_000_000  # with the libraries and a search of a small table


def room_for_processes(search_memory: int) -> int:
    """They may take two thirds of the free memory. Each holds a copy of the table beside its search's rows."""
    free = min([psutil.virtual_memory().available, *_free_in_control_groups()])
    return min(cpu_count() - 1, _most_by_open_files(), free * 2 // 3 // (_MEMORY_OF_A_PROCESS + 2 * search_memory))


def _most_by_open_files() -> int:
    """Starting one takes up to four. On Windows, `cpu_count` is already within the system's limit."""
    return os.sysconf("SC_OPEN_MAX") // 4 - 16 if os.name == "posix" else cpu_count()


def _free_in_control_groups(root: Path = Path("/")) -> Iterator[int]:
    """On Linux, a container or a SLURM job may have far less than its machine."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            limit = "memory.limit_in_bytes" if controllers else "memory.max"  # in version 1, and in version 2
            for folder in (own := Path(group.lstrip("/")), *own.parents):
                with suppress(OSError, ValueError):  # No limit is written as "max".
                    most = int((root / "sys/fs/cgroup" / controllers / folder / limit).read_text())
                    yield most - psutil.Process().memory_info().rss

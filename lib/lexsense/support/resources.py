"""The machine's cores and memory."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from lexsense.errors import LexsenseError, check_whole

OWN_CGROUPS, CGROUP_MOUNT = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For cgroup v2 and v1, by controller: the files of the limit and the usage, and the stats' prefix.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def thread_count(threads: int | None) -> int:
    if threads is None:
        return cpu_count()
    check_whole("threads", threads, 1, 1024)
    return threads


@contextmanager
def thread_pool(threads: int | None) -> Iterator[ThreadPoolExecutor]:
    """Threads for code that releases the GIL. BLAS stays serial, or the two would fight."""
    errors, libraries = np.geterr(), ThreadpoolController()

    def prepare_thread() -> None:  # NumPy and MKL keep these for each thread
        np.seterr(**errors)
        libraries.limit(limits=1, user_api="blas")

    with (
        libraries.limit(limits=1, user_api="blas"),
        ThreadPoolExecutor(thread_count(threads), initializer=prepare_thread) as pool,
    ):
        yield pool


def mapped_ahead[Item, Result](
    function: Callable[[Item], Result], items: Iterator[Item], threads: int | None
) -> Iterator[Result]:
    """As `map`, but a few items are made and worked on ahead of the caller, on other threads."""
    ahead: deque[Future[Result]] = deque()
    with thread_pool(threads) as pool:
        making = pool.submit(next, items, None)
        while (item := making.result()) is not None:
            making = pool.submit(next, items, None)
            ahead.append(pool.submit(function, item))
            if len(ahead) > min(thread_count(threads), 4):
                yield ahead.popleft().result()
        yield from (job.result() for job in ahead)


def require_memory(needed_bytes: float, job: str, advice: str) -> None:
    free = min([psutil.virtual_memory().available, *_room_in_cgroups()])
    if needed_bytes > free:
        raise LexsenseError(
            f"{job} needs about {needed_bytes / 1e9:.1f} GB of memory "
            f"and {free / 1e9:.1f} GB is free; {advice}."
        )


def _room_in_cgroups() -> Iterator[int]:
    """What is left under each limit that a container or a job scheduler sets, on Linux."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controller, name = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        *files, prefix = _CGROUP_FILES[controller]
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):  # a container may see its own group as the top one
            with suppress(OSError, ValueError, KeyError):  # no such group, or a limit of "max"
                folder = CGROUP_MOUNT / controller / group
                limit, used = (int((folder / file).read_text()) for file in files)
                stats = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                page_cache = sum(int(stats[f"{prefix}{age}active_file"]) for age in ("", "in"))
                yield max(0, limit - used + page_cache)

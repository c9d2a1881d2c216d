"""The machine's cores and memory."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import psutil
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from lexsense.errors import LexsenseError, check_whole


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


def require_memory(needed_bytes: float, job: str, advice: str) -> None:
    free = psutil.virtual_memory().available
    if needed_bytes > free:
        raise LexsenseError(
            f"{job} needs about {needed_bytes / 1e9:.1f} GB of memory "
            f"and {free / 1e9:.1f} GB is free; {advice}."
        )

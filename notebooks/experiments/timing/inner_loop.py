"""What bounds the scalable solver's inner loop: time it, then take away memory or arithmetic."""

import time
from collections.abc import Callable, Iterator

import numba
import numpy as np

from lexsense import Counts, KbEMF
from lexsense.kbemf.kernels import RUN, plan_runs, stored_cells_kernel
from lexsense.kbemf.scalable import BLOCK_ROWS, make_sides


@numba.njit(fastmath=True)
def touch_rows(runs: np.ndarray, columns: np.ndarray, vectors: np.ndarray) -> float:
    """Fetch each cell's row in the solver's order, and add one number from each cache line."""
    total = np.float32(0)
    for run in range(len(runs)):
        for cell in range(runs[run, 1], runs[run, 2]):
            at = np.uint32(columns[np.uint64(cell)])
            for line in range(7):
                total += vectors[at, 16 * line]
    return total


def measure(counts: Counts) -> Iterator[dict]:
    """Nanoseconds a stored cell, on one thread, at d = 100."""
    model = KbEMF(gamma=0, sweeps=2).fit(counts)
    problem = model.problem(counts)
    X, (own, other) = problem.X, make_sides(problem, model.W_, model.C_)
    slots, scores = np.zeros(X.shape[0], np.uint32), np.zeros((X.shape[0], 1), np.float32)
    outputs = np.zeros_like(own.vectors), np.zeros_like(own.factor), np.empty((2, RUN), np.float32)
    runs = np.concatenate([
        plan_runs(X.indptr[first : first + BLOCK_ROWS + 1], X.indices) + [first, 0, 0]
        for first in range(0, X.shape[0], BLOCK_ROWS)
    ])  # fmt: skip

    def kernel(columns: np.ndarray) -> None:
        sides = own.vectors, other.vectors, own.factor, other.factor
        compiled = stored_cells_kernel(own.vectors.shape[1])
        compiled(runs, columns, X.data, *sides, slots, scores, *outputs)

    def best(job: Callable[..., object], *arguments: object) -> float:
        times = []
        for _ in range(5):
            started = time.perf_counter()
            job(*arguments)
            times.append(time.perf_counter() - started)
        return 1e9 * min(times) / X.nnz

    yield {"loop": "whole", "ns": best(kernel, X.indices)}
    yield {"loop": "arithmetic", "ns": best(kernel, X.indices % 32)}
    yield {"loop": "memory", "ns": best(touch_rows, runs, X.indices, other.vectors)}

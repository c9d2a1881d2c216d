"""The scalable solver's inner loops: the gradient and curvature of the EMF loss, cell by cell."""

import functools
from collections.abc import Callable

import numba
import numpy as np

from lexsense.simd import add_rows, dot_rows

RUN = 16  # cells between the two passes over their rows, which must stay in the first-level cache
_compile = functools.partial(numba.njit, nogil=True, cache=True, fastmath=True, error_model="numpy")
f32 = np.float32


@numba.njit(inline="always", fastmath=True, error_model="numpy")
def sigmoid(score: np.float32) -> np.float32:
    """Good to 1e-4 of its value. Unlike a call to exp, this arithmetic is vectorised."""
    x = min(max(score, f32(-24)), f32(24)) * f32(-1 / 64)
    e = f32(1 / 24) + x * (f32(1 / 120) + x * f32(1 / 720))
    e = f32(1) + x * (f32(1) + x * (f32(1 / 2) + x * (f32(1 / 6) + x * e)))
    e = e * e
    e = e * e
    e = e * e
    e = e * e
    e = e * e
    return f32(1) / (f32(1) + e * e)  # exp(x)^64


@functools.cache
def stored_cells_kernel(width: int) -> Callable:
    """Compiled, and cached on disk, once for each width of row."""

    @_compile(_nrt=False)  # no reference counts, which every slice would lock
    def stored_cells(
        row_starts: np.ndarray,
        columns: np.ndarray,
        counts: np.ndarray,
        own: np.ndarray,
        other: np.ndarray,
        own_factor: np.ndarray,
        other_factor: np.ndarray,
        sample_slot: np.ndarray,
        sample_scores: np.ndarray,
        gradient: np.ndarray,
        curvature: np.ndarray,
        scratch: np.ndarray,
    ) -> None:
        """Add the stored cells' exact terms, and strike those cells out of the sample."""
        values, shares = scratch[0], scratch[1]
        for row in range(len(own)):
            bend, factor = f32(0), own_factor[row]
            for first in range(row_starts[row], row_starts[row + 1], RUN):
                last = min(first + RUN, row_starts[row + 1])
                names, X = columns[first:last], counts[first:last]
                dot_rows(other, names, own[row], values, width)
                for i in range(len(names)):
                    column = np.uint32(names[i])
                    shares[i] = other_factor[column]
                    sample_scores[row, sample_slot[column]] = -1e3
                for i in range(len(names)):
                    p = sigmoid(values[i])
                    E = (X[i] + factor * shares[i]) * p
                    values[i] = E - X[i]
                    bend += E * (f32(1) - p)
                upcoming = columns[min(last, len(columns) - len(names)) :]
                add_rows(other, names, values, gradient[row], upcoming, width)
            curvature[row] += bend

    return stored_cells


@_compile
def sampled_cells(
    scores: np.ndarray, own_factor: np.ndarray, weights: np.ndarray, curvature: np.ndarray
) -> None:
    """Turn the scores of sampled empty cells into their weighted N·σ(s), in place."""
    for row in range(len(scores)):
        line, factor, bend = scores[row], own_factor[row], f32(0)
        for i in range(len(weights)):
            p = sigmoid(line[i])
            line[i] = factor * weights[i] * p
            bend += line[i] * (f32(1) - p)
        curvature[row] += bend

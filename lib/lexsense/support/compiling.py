"""Numba's compiler, with somewhere to keep its code even in a read-only install."""

from collections.abc import Callable
from typing import Any

import numba

from lexsense.support.files import cache_folder


def kernel(**options: Any) -> Callable[[Callable], Any]:
    """`numba.njit`, without the GIL, and cached on disk."""
    jit = numba.njit(nogil=True, cache=True, **options)

    def compiled(function: Callable) -> Any:
        try:
            return jit(function)
        except RuntimeError:  # it can write neither beside the source nor in the home folder
            numba.config.CACHE_DIR = str(cache_folder("numba"))
            return jit(function)

    return compiled

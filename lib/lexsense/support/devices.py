"""Where torch runs, and with which random numbers."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from lexsense.errors import LexsenseError
from lexsense.support.resources import thread_count


def torch_device(name: str) -> torch.device:
    try:
        probe = torch.ones(1, device=name)
        probe.item()  # the "meta" device has shapes and no numbers
        return probe.device
    except (RuntimeError, AssertionError, ImportError):
        raise LexsenseError(f"PyTorch finds no device {name!r} here; use 'cpu'.") from None


@contextmanager
def seeded(random_state: int | None, threads: int | None) -> Iterator[np.random.Generator]:
    """Seed torch and set its threads for one run, then give the caller's back."""
    rng, before = np.random.default_rng(random_state), torch.get_num_threads()
    torch.set_num_threads(before if threads is None else thread_count(threads))
    try:
        with torch.random.fork_rng(devices=range(torch.cuda.device_count())), torch.enable_grad():
            torch.manual_seed(rng.integers(2**62))
            yield rng
    finally:
        torch.set_num_threads(before)

"""The error that users see, and the checks of settings that raise it."""

import math
from numbers import Integral


class LexsenseError(ValueError):
    """Bad input or a failed run. The message is one sentence, written for the user."""


def check_range(name: str, value: float, low: float, high: float = math.inf) -> None:
    if not (math.isfinite(value) and low <= value <= high):
        allowed = f"at least {low:,}" if high == math.inf else f"from {low:,} to {high:,}"
        raise LexsenseError(f"{name} must be {allowed}, not {value}.")


def check_whole(name: str, value: int, low: int, high: float = math.inf) -> None:
    if not isinstance(value, Integral):
        raise LexsenseError(f"{name} must be a whole number, not {value!r}.")
    check_range(name, value, low, high)

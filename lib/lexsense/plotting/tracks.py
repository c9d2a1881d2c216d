"""One sense's path on the page: smoothed, with an arrowhead on it and a dot at its end."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

UNUSED = 0.02  # a sense with a smaller share of the uses is drawn dotted
POINTS, WIDENING = 240, 0.45
SHORTEST_ARROW = 0.08  # in the plane of unit vectors; on a shorter path it would hide the ends


def smoothed(track: np.ndarray) -> np.ndarray:
    """A moving average from the first point to the last, evenly spaced in the recorded moments.

    Its window widens with time, because a sense moves early and then only jitters.
    """
    moments, at = np.arange(len(track)), np.linspace(0, len(track) - 1, POINTS)[:, None]
    weights = np.exp(-0.5 * ((moments - at) / (0.5 + WIDENING * at)) ** 2)
    average = weights @ track / weights.sum(axis=1, keepdims=True)
    progress = np.linspace(0, 1, POINTS)[:, None]
    first, last = track[[0, -1]] - average[[0, -1]]
    return average + (1 - progress) * first + progress * last


def draw_track(
    axes: Axes, track: np.ndarray, colour: str, share: float, label: str = ""
) -> list[Artist]:
    """The dot's size shows the sense's share of the word's uses."""
    x, y = track[-1]
    drawn: list[Artist] = [
        *axes.plot(*track.T, color=colour, lw=2, linestyle=":" if share < UNUSED else "-"),
        axes.scatter(x, y, 70 + 260 * share, color=colour, ec="w", zorder=4, label=label),
    ]
    from_end = np.linalg.norm(track - track[-1], axis=1)
    if from_end[0] > SHORTEST_ARROW and share >= UNUSED:
        tip = np.flatnonzero(from_end > min(0.4 * from_end[0], 0.2))[-1]
        style: dict = {"arrowstyle": "-|>", "mutation_scale": 20, "shrinkA": 0, "shrinkB": 0}
        head = FancyArrowPatch(track[tip], track[tip + 1], color=colour, lw=0, zorder=3, **style)
        drawn.append(axes.add_patch(head))
    return drawn

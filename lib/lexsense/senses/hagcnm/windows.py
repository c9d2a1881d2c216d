"""Cutting text into the windows that the paper's model trains on."""

from typing import Self

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from lexsense.text.occurrences import PAD, Uses
from lexsense.text.tokens import BREAK


class Windows:
    """Runs of 2 to `width` words of `stream`, `stride` apart, none across a passage's end."""

    def __init__(self, stream: np.ndarray, ends: np.ndarray, width: int, stride: int) -> None:
        self.stream, self.ends, self.width = stream, ends, width
        sizes = np.diff(ends, prepend=0)
        counts = 1 + -(-np.maximum(0, sizes - width) // stride)
        passage = np.repeat(np.arange(len(ends)), counts)
        places = stride * (np.arange(len(passage)) - (counts.cumsum() - counts)[passage])
        lengths = np.minimum(width, sizes[passage] - places)
        self.starts = ((ends - sizes)[passage] + places)[lengths > 1]
        self.lengths = lengths[lengths > 1]

    @classmethod
    def tiling(cls, uses: Uses, width: int, one_stream: bool) -> Self:
        """Windows of known words, side by side. In one stream, all are of full width."""
        known = uses.ids[uses.ids < uses.n_words]
        stream, breaks = known[known != BREAK], np.flatnonzero(known == BREAK)
        if one_stream:
            return cls(stream, np.array([len(stream) // width * width]), width, width)
        return cls(stream, np.append(breaks - np.arange(len(breaks)), len(stream)), width, width)

    def holding(self, words: np.ndarray) -> np.ndarray:
        """Whether each window has any of `words`."""
        places = np.flatnonzero(np.isin(self.stream, words))
        return places.searchsorted(self.starts + self.lengths) > places.searchsorted(self.starts)

    def rows(self, chosen: np.ndarray) -> np.ndarray:
        """The chosen windows' words, with PAD after those of a short one."""
        rows = sliding_window_view(np.pad(self.stream, (0, self.width)), self.width)
        return np.where(self._inside(chosen), rows[self.starts[chosen]], PAD)

    def without(self, chosen: np.ndarray, stride: int) -> Self:
        """The windows of the text that is left once the chosen ones are cut out."""
        gone = np.sort((self.starts[chosen, None] + np.arange(self.width))[self._inside(chosen)])
        ends = self.ends - gone.searchsorted(self.ends)
        return type(self)(np.delete(self.stream, gone), ends, self.width, stride)

    def _inside(self, chosen: np.ndarray) -> np.ndarray:
        return np.arange(self.width) < self.lengths[chosen, None]


def batched(rows: np.ndarray, size: int) -> list[Tensor]:
    """Batches of rows that are equally long, less their PAD, in the order of their first rows."""
    lengths, groups = (rows != PAD).sum(axis=1), []
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        groups += np.split(alike, range(size, len(alike), size))
    return [torch.from_numpy(rows[g, : lengths[g[0]]]) for g in sorted(groups, key=min)]

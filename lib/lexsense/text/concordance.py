"""The text to the left and right of many tokens at once, as Arrow's columns."""

import numpy as np
import pyarrow as pa

from lexsense.support.compiling import kernel
from lexsense.text.scanner import scan
from lexsense.text.tokens import TokenRule

_SPACE, _NEWLINE = ord(" "), ord("\n")


class Concordance:
    """Of a block of text. A tab, or a line end and the blanks around it, is shown as a space."""

    def __init__(self, text: str, rule: TokenRule) -> None:
        found = scan(text, rule)
        encoded = np.frombuffer(text.encode(), np.uint8)
        self.text, offsets = _shown(encoded, len(text))
        self.spans = np.stack([found.starts, found.ends], axis=1)
        self.byte_spans = offsets[self.spans]
        breaks = np.flatnonzero(found.numbers < 0)
        self.breaks = np.concatenate([[-1], breaks, [len(found.numbers)]])
        self.break_bytes = np.concatenate([[0], self.byte_spans[breaks, 0], [len(self.text)]])

    def columns(self, tokens: np.ndarray, width: int) -> dict[str, pa.Array]:
        """Whole words, up to `width` characters away and within the passage."""
        after = self.breaks.searchsorted(tokens)
        (starts, ends), (byte_starts, byte_ends) = self.spans.T, self.byte_spans.T
        first = starts.searchsorted(starts[tokens] - width)
        last = ends.searchsorted(ends[tokens] + width, "right") - 1
        opens, closes = first <= self.breaks[after - 1] + 1, last >= self.breaks[after] - 1
        start, end = byte_starts[tokens], byte_ends[tokens]
        left = np.where(opens, self.break_bytes[after - 1], byte_starts[first])
        right = np.where(closes, self.break_bytes[after], byte_ends[last])
        slack = 4 * width + 16  # in bytes; a passage may start or end in a long rule of marks
        left = np.where(
            start - left > slack, byte_starts[first.clip(self.breaks[after - 1] + 1)], left
        )
        right = np.where(
            right - end > slack, byte_ends[last.clip(max=self.breaks[after] - 1)], right
        )
        _trim(self.text, left, start, end, right)
        spans = {"left": (left, start), "target": (start, end), "right": (end, right)}
        return {name: self._strings(*span) for name, span in spans.items()}

    def _strings(self, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
        offsets, data = _gathered(self.text, starts, ends)
        return pa.StringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(data))


@kernel()
def _shown(encoded: np.ndarray, n_characters: int) -> tuple[np.ndarray, np.ndarray]:
    """UTF-8 without control characters, and where each of the text's characters now starts."""
    shown, offsets = np.empty_like(encoded), np.empty(n_characters + 1, np.int32)
    size = character = blanks = blanks_from = 0
    wrapping = False
    for byte in encoded:
        if byte & 0xC0 != 0x80:
            offsets[character] = size
            character += 1
        if byte > _SPACE:
            shown[size], size, blanks, wrapping = byte, size + 1, 0, False
            continue
        if blanks == 0:
            blanks_from = size
        blanks += 1
        if byte == _NEWLINE and not wrapping:
            size, wrapping = blanks_from + 1, True
            shown[blanks_from], offsets[character - blanks : character] = _SPACE, blanks_from
        elif not wrapping:
            shown[size], size = _SPACE, size + 1
    offsets[character] = size
    return shown[:size], offsets


@kernel()
def _trim(
    text: np.ndarray, left: np.ndarray, start: np.ndarray, end: np.ndarray, right: np.ndarray
) -> None:
    for row in range(len(left)):
        while left[row] < start[row] and text[left[row]] == _SPACE:
            left[row] += 1
        while right[row] > end[row] and text[right[row] - 1] == _SPACE:
            right[row] -= 1


@kernel()
def _gathered(
    text: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    offsets = np.zeros(len(starts) + 1, np.int32)
    offsets[1:] = np.cumsum(ends - starts)
    data = np.empty(offsets[-1], np.uint8)
    for row in range(len(starts)):
        source, target = text[starts[row] : ends[row]], data[offsets[row] : offsets[row + 1]]
        for i in range(len(source)):
            target[i] = source[i]
    return offsets, data

"""What a token is. `tokenize` defines it; `index_tokens` does the same to megabytes at a time."""

import functools
import sys
import unicodedata

import numba
import numpy as np
import regex

WORD_CHARACTERS = r"\p{L}\p{M}\p{N}"
WORD = regex.compile(f"[{WORD_CHARACTERS}]+")
BREAK = -1  # in an array of word ids: the end of a passage, which no window crosses


def normalise(word: str) -> str:
    return unicodedata.normalize("NFC", word.lower())


def tokenize(text: str) -> list[str]:
    """The runs of letters and digits in `text`, in lower case."""
    return [normalise(word) for word in WORD.findall(text)]


def index_tokens(text: str, line_ends: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the distinct spellings in `text`; `line_ends` newlines in a row are a BREAK.

    Returns each token's number, each token's offset, and a (start, end) for each spelling.
    """
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return _index_tokens(characters, _word_character_table(), line_ends)


@functools.cache
def _word_character_table() -> np.ndarray:
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    table = np.zeros(len(codes), np.bool_)
    for run in WORD.finditer(codes.tobytes().decode("utf-32-le", "surrogatepass")):
        table[run.start() : run.end()] = True
    return table


@numba.njit(nogil=True, cache=True)
def _index_tokens(
    characters: np.ndarray, in_word: np.ndarray, line_ends: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = len(characters)
    ids, offsets = np.empty(size, np.int32), np.empty(size, np.int32)
    spans = np.empty((size // 2 + 1, 2), np.int32)
    bits = int(np.log2(size + 1)) + 1
    slots = np.full(1 << bits, -1, np.int32)  # an open hash table, at most half full
    n_tokens = n_spellings = newlines = at = 0
    while at < size:
        if not in_word[characters[at]]:
            if characters[at] == 10:
                newlines += 1
                if newlines == line_ends:
                    ids[n_tokens], offsets[n_tokens] = BREAK, at
                    n_tokens += 1
            at += 1
            continue
        start, digest, newlines = at, np.uint64(0), 0
        while at < size and in_word[characters[at]]:
            digest = (digest + np.uint64(characters[at])) * np.uint64(0x9E3779B97F4A7C15)
            at += 1
        slot = np.int64(digest >> np.uint64(64 - bits))
        while slots[slot] >= 0 and not _same(characters, spans[slots[slot]], start, at):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot] = n_spellings
            spans[n_spellings, 0], spans[n_spellings, 1] = start, at
            n_spellings += 1
        ids[n_tokens], offsets[n_tokens] = slots[slot], start
        n_tokens += 1
    return ids[:n_tokens], offsets[:n_tokens], spans[:n_spellings]


@numba.njit(inline="always")
def _same(characters: np.ndarray, span: np.ndarray, start: int, end: int) -> bool:
    differences = (span[1] - span[0]) ^ (end - start)
    if differences == 0:
        for i in range(end - start):
            differences |= characters[span[0] + i] ^ characters[start + i]
    return differences == 0

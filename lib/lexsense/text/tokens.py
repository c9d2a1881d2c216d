"""What a token is. `tokenize` defines it; `index_tokens` does the same to megabytes at a time."""

import functools
import sys
import unicodedata
from collections.abc import Iterable, Sequence

import numba
import numpy as np
import regex

from lexsense.errors import LexsenseError
from lexsense.support.compiling import kernel

WORD_CHARACTERS = r"\p{L}\p{M}\p{N}"
WORD = regex.compile(f"[{WORD_CHARACTERS}]+")
BREAK = -1  # in an array of word ids: the end of a passage, which no window crosses
MAX_WORDS = 20_000_000
_AS_SPACES = str.maketrans("\t\n\r", "   ")


def normalise(word: str) -> str:
    return unicodedata.normalize("NFC", word.lower())


def normalised_rows(words: Sequence[str]) -> dict[str, int]:
    """Where each word, as a corpus spells it, is among `words`: "may" if it can, or else "May"."""
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        if (spelling := normalise(word)) == word or spelling not in rows:
            rows[spelling] = row
    return rows


def tokenize(text: str) -> list[str]:
    """The runs of letters and digits in `text`, in lower case."""
    return [normalise(word) for word in WORD.findall(text)]


def tokens_of(text: str | Iterable[str]) -> list[str]:
    return tokenize(text) if isinstance(text, str) else [*map(normalise, _cleaned(text))]


def _cleaned(tokens: Iterable[str]) -> list[str]:
    """Another tokeniser's tokens, in which a tab or a line end counts as a space."""
    try:
        return [str.translate(token, _AS_SPACES).strip() for token in tokens]
    except TypeError:
        raise LexsenseError("A document must be a string, or a list of strings.") from None


def separated(tokens: Iterable[str]) -> str:
    """The tokens as text that `index_tokens` can read: a tab follows each."""
    if isinstance(tokens, str):
        raise LexsenseError("The tokeniser must return a list of tokens, not one string.")
    return "\t".join([*_cleaned(tokens), ""])


def index_tokens(
    text: str, line_ends: int, is_separated: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Number the distinct spellings in `text`; `line_ends` newlines in a row are a BREAK.

    Returns each token's number, each token's offset, and a (start, end) for each spelling.
    """
    characters = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return _index_tokens(characters, _word_character_table(is_separated), line_ends)


@functools.cache
def _word_character_table(is_separated: bool) -> np.ndarray:
    codes = np.arange(sys.maxunicode + 1, dtype="<u4")
    if is_separated:
        return (codes != ord("\t")) & (codes != ord("\n"))
    table = np.zeros(len(codes), np.bool_)
    for run in WORD.finditer(codes.tobytes().decode("utf-32-le", "surrogatepass")):
        table[run.start() : run.end()] = True
    return table


@kernel()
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

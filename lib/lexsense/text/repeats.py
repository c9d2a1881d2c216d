"""Passages with the same tokens as an earlier one, such as a copyright line on every page."""

from collections.abc import Callable

import numpy as np

from lexsense.support.compiling import kernel
from lexsense.text.scanner import Scan
from lexsense.text.tokens import BREAK

SHORTEST = 4  # tokens; a heading or a "Yes." recurs by nature
FEWEST_TOKENS = 1000  # repeated, before a corpus is called mostly repeats
# Repeats swamp a word only with so many copies of it, and that share of all tokens. Any large
# corpus has some boilerplate with words of its own, and it does no harm.
FEWEST_COPIES, LEAST_SHARE = 50, 1e-4
MOST_COPIED = 1000  # passages that are searched for such a word


@kernel()
def passages(ids: np.ndarray, first: int) -> np.ndarray:
    """A row for each passage that is long enough: a hash, `first` + its position, its size."""
    found = np.empty((len(ids) // SHORTEST + 1, 3), np.int64)
    n = start = 0
    digest = np.uint64(0)
    for at in range(len(ids) + 1):
        if at < len(ids) and ids[at] != BREAK:
            digest = (digest + np.uint64(ids[at] + 1)) * np.uint64(0x9E3779B97F4A7C15)
            digest ^= digest >> np.uint64(29)
            continue
        if at - start >= SHORTEST:
            found[n, 0], found[n, 1], found[n, 2] = np.int64(digest), first + start, at - start
            n += 1
        start, digest = at + 1, np.uint64(0)
    return found[:n].copy()


def blanked(text: str, found: Scan, ids: np.ndarray, seen: set[int]) -> str:
    """`text` with spaces in place of the passages in `seen`, which gains the others."""
    parts, kept_to = [], 0
    for digest, at, size in passages(ids, 0).tolist():
        if digest in seen:
            start, end = found.starts[at], found.ends[at + size - 1]
            parts += [text[kept_to:start], " " * (end - start)]
            kept_to = end
        seen.add(digest)
    return "".join([*parts, text[kept_to:]])


def complaint(
    rows: np.ndarray, words: list[str], totals: np.ndarray, ids_at: Callable[[int, int], np.ndarray]
) -> str | None:
    """If repeats are most of the text, or most of some word's uses, say so."""
    _, first, counts = np.unique(rows[:, 0], return_index=True, return_counts=True)
    repeats, rows = counts - 1, rows[first]
    copied = np.flatnonzero(repeats)
    worst = copied[np.argsort(-repeats[copied], kind="stable")[:MOST_COPIED]]
    texts, copies = [ids_at(*rows[passage, 1:]) for passage in worst], np.zeros_like(totals)
    for passage, ids in zip(worst, texts):
        np.add.at(copies, ids, repeats[passage])
    fewest = max(FEWEST_COPIES, LEAST_SHARE * totals.sum())
    swamped = np.flatnonzero((copies >= fewest) & (copies > totals / 2))
    if (n_repeated := repeats @ rows[:, 2]) > max(FEWEST_TOKENS, totals.sum() / 2):
        what, example = f"{n_repeated / totals.sum():.0%} of the text", 0
    elif len(swamped):
        swamped = swamped[np.argsort(-copies[swamped], kind="stable")]
        what = "most uses of " + ", ".join(repr(words[word]) for word in swamped[:5])
        example = next(n for n, ids in enumerate(texts) if swamped[0] in ids)
    else:
        return None
    shown = " ".join(words[word] for word in texts[example][:12])
    return (
        f"Repeated passages make up {what}, and can hide a word's senses: {shown!r} comes "
        f"{counts[worst[example]]:,} times; drop_repeats (--drop-repeats) keeps one of each."
    )

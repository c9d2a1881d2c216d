"""Word vectors, apart from how they were trained."""

import difflib
import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import orjson
from xopen import xopen

from lexsense.errors import LexsenseError
from lexsense.files import PathLike, open_text, replacing
from lexsense.tokens import normalise

MAX_DIM = 4096


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


class WordVectors:
    """One row of `matrix` for each of `words`, commonest first."""

    def __init__(self, words: Sequence[str], matrix: np.ndarray) -> None:
        self.words, self.matrix = list(words), np.ascontiguousarray(matrix, np.float32)
        self._rows = {word: row for row, word in enumerate(self.words)}
        if self.matrix.ndim != 2 or not len(self.matrix) == len(self.words) == len(self._rows):
            raise LexsenseError("Vectors need one row for each word, and no word twice.")

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self):,} words, {self.matrix.shape[1]} dimensions>"

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self.row(word)]

    @cached_property
    def unit(self) -> np.ndarray:
        return unit(self.matrix)

    @cached_property
    def normalised_rows(self) -> dict[str, int]:
        """For each word as a corpus spells it, its first row in any letter case."""
        return {normalise(self.words[row]): row for row in reversed(range(len(self)))}

    def find(self, word: str) -> int | None:
        """The row of `word`, or failing that of the same word in another letter case."""
        row = self._rows.get(word)
        return self.normalised_rows.get(normalise(word)) if row is None else row

    def row(self, word: str) -> int:
        if (row := self.find(word)) is None:
            close = difflib.get_close_matches(normalise(word), self.words[:100_000])
            hint = f"; did you mean {' or '.join(map(repr, close))}?" if close else "."
            raise LexsenseError(f"{word!r} is not in the vocabulary{hint}")
        return row

    def most_similar(
        self, query: str | np.ndarray, n: int = 10, *, exclude: Sequence[str] = ()
    ) -> list[tuple[str, float]]:
        """The `n` words nearest by cosine to a word or a vector."""
        if isinstance(query, str):
            return self.most_similar(self[query], n, exclude=[*exclude, query])
        cosines, skipped = self.unit @ unit(query), {self.find(word) for word in exclude}
        best = np.argsort(-cosines, kind="stable")[: n + len(skipped)]
        return [(self.words[row], float(cosines[row])) for row in best if row not in skipped][:n]

    def save(self, path: PathLike) -> None:
        """Write word2vec's text format, with digits enough to read back the same numbers."""
        if bad := next((word for word in self.words if set(word) & set(" \n\r")), None):
            raise LexsenseError(f"word2vec text cannot hold {bad!r}, which has a space in it.")
        with replacing(path) as scratch, xopen(scratch, "wb", threads=0) as file:
            file.write(b"%d %d\n" % self.matrix.shape)
            for word, row in zip(self.words, self.matrix):
                numbers = orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
                file.write(b"%s %s\n" % (word.encode(), numbers.replace(b",", b" ")))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Read word2vec's text format, with or without its first line of two sizes."""
        rows: dict[str, np.ndarray] = {}
        with open_text(path) as file:
            fields = (line.replace("\t", " ").strip(" \n").split(" ") for line in file)
            lines = ((n, list(filter(None, f))) for n, f in enumerate(fields, 1) if f != [""])
            number, first = next(lines, (0, []))
            if len(first) == 2 and all(field.isdecimal() for field in first):
                promised, dim = map(int, first)
            else:
                promised, dim = None, len(first) - 1
                lines = itertools.chain([(number, first)], lines)  # type: ignore[assignment]
            if not 1 <= dim <= MAX_DIM:
                raise LexsenseError(f"{path} does not hold vectors of 1 to {MAX_DIM} dimensions.")
            for number, (word, *numbers) in lines:
                if word in rows:
                    raise LexsenseError(f"{path}, line {number}: {word!r} comes a second time.")
                rows[word] = _parse_vector(numbers, dim, f"{path}, line {number}")
        if not rows or promised not in (None, len(rows)):
            raise LexsenseError(f"{path} promises {promised:,} words and holds {len(rows):,}.")
        return cls(list(rows), np.stack(list(rows.values())))


def _parse_vector(numbers: list[str], dim: int, place: str) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            vector = np.array(numbers, np.float32)
        if len(vector) == dim and np.isfinite(vector).all():
            return vector
    except ValueError:
        pass
    raise LexsenseError(f"{place}: expected a word and {dim} finite numbers, separated by spaces.")

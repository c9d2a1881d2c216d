"""A trained sense model: what can be asked of it."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pandas as pd
import torch

from lexsense.corpus import Corpus
from lexsense.errors import LexsenseError
from lexsense.files import PathLike
from lexsense.sense_network import SenseNetwork
from lexsense.tokens import BREAK, tokenize
from lexsense.uses import Uses
from lexsense.vectors import WordVectors, unit

BATCH = 2048


class SenseModel:
    """Several vectors for each word, and a network that picks among them in a sentence."""

    def __init__(
        self,
        words: Sequence[str],
        network: SenseNetwork,
        frequencies: np.ndarray,
        paths: dict[int, np.ndarray],
    ) -> None:
        self.network, self.frequencies, self._paths = network, frequencies, paths
        self.vectors = WordVectors(words, network.base.cpu().numpy())
        self._shares = np.full((len(words), network.n_senses), np.nan, np.float32)
        self._examples: dict[int, list[list[str]]] = {}

    def __repr__(self) -> str:
        size = f"{len(self.vectors):,} words, {self.network.n_senses} senses each"
        return f"<SenseModel ({self.network.KIND}): {size}>"

    def senses(self, word: str) -> np.ndarray:
        """One row for each sense."""
        return self._senses([self.vectors.row(word)])[0]

    def shares(self, word: str) -> np.ndarray:
        """The part of the word's uses in the training text that each sense takes.

        NaN for a word that was too rare to be given senses.
        """
        return self._shares[self.vectors.row(word)]

    def examples(self, word: str) -> list[list[str]]:
        """For each sense, its most typical sentences in the training text."""
        return self._examples.get(self.vectors.row(word), [[]] * self.network.n_senses)

    def path(self, word: str) -> np.ndarray:
        """Where a focus word's senses stood during training: (moments, senses, dimensions)."""
        if (row := self.vectors.row(word)) not in self._paths:
            raise LexsenseError(f"No path was recorded for {word!r}; train with --focus {word}.")
        return self._paths[row]

    def separation(self, word: str) -> float:
        """How far a word's senses differ: 1 − cosine, averaged over two of its uses at random."""
        senses, shares = unit(self.senses(word)), self.shares(word)
        return float(shares @ np.maximum(0, 1 - senses @ senses.T) @ shares)

    def neighbours(self, word: str, n: int = 8) -> pd.DataFrame:
        """Each sense's share of the word's uses, and its nearest words in the full space."""
        nearest = (self.vectors.most_similar(s, n, exclude=[word]) for s in self.senses(word))
        listed = [", ".join(other for other, _ in found) for found in nearest]
        return pd.DataFrame({"share": self.shares(word), "nearest": listed}).rename_axis("sense")

    def mean_vectors(self) -> WordVectors:
        """Mean unit senses. Their inner product is the paper's mean cosine over pairs of senses."""
        senses = self._senses(np.arange(len(self.vectors)))
        return WordVectors(self.vectors.words, unit(senses).mean(axis=1))

    def predict_proba(self, uses: Iterable[tuple[int | str, str]]) -> np.ndarray:
        """Sense probabilities for each (target, sentence); a row of NaN for an unknown target.

        A target is a word, or the index of one of the sentence's space-separated tokens.
        """
        ids: list[int] = []
        positions, unknown = [], len(self.vectors)
        for target, sentence in uses:
            tokens, at = self._locate(target, sentence)
            rows = [self.vectors.normalised_rows.get(token, unknown) for token in tokens]
            positions.append(-1 if at is None or rows[at] == unknown else len(ids) + at)
            ids += [*rows, BREAK]
        found = np.array(positions, np.int64)
        result = np.full((len(found), self.network.n_senses), np.nan, np.float32)
        result[found >= 0] = self._probabilities(np.array(ids, np.int32), found[found >= 0])
        return result

    def predict(self, uses: Iterable[tuple[int | str, str]]) -> np.ndarray:
        """The likeliest sense for each (target, sentence); −1 for an unknown target."""
        probabilities = self.predict_proba(uses)
        return np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))

    def save(self, path: PathLike) -> None:
        from lexsense.model_file import write_model

        write_model(self, path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        from lexsense.model_file import read_model

        return read_model(cls, path)

    def _describe(self, corpus: Corpus, uses: Uses, n_examples: int, words: np.ndarray) -> None:
        """Tag a sample of each word's shuffled uses, to find shares and typical sentences."""
        wanted = []
        for group in np.array_split(words, len(words) // 256 + 1):
            samples = [
                uses.of(word)[: 10_000 if word in self._paths else self.network.USES_DESCRIBED]
                for word in group
            ]
            tagged = self._probabilities(uses.ids, np.concatenate([uses.positions[:0], *samples]))
            splits = np.cumsum([len(sample) for sample in samples])[:-1]
            for word, sample, probabilities in zip(group, samples, np.split(tagged, splits)):
                chosen = probabilities.argmax(axis=1)
                self._shares[word] = np.bincount(chosen, minlength=tagged.shape[1]) / len(chosen)
                surest = np.argsort(-probabilities, axis=0, kind="stable")[:n_examples]
                for (_, sense), use in np.ndenumerate(surest):
                    if chosen[use] == sense:
                        wanted.append((int(word), sense, sample[use]))
        sentences = corpus.sentences(np.array([position for *_, position in wanted], np.int64))
        for (word, sense, _), sentence in zip(wanted, sentences):
            kept = self._examples.setdefault(word, [[] for _ in self._shares[0]])[sense]
            if sentence not in kept:
                kept.append(sentence)

    @torch.no_grad()
    def _senses(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        ids = torch.as_tensor(rows, device=self.network.base.device)
        return self.network.senses(ids).cpu().numpy()

    @torch.no_grad()
    def _probabilities(self, ids: np.ndarray, positions: np.ndarray) -> np.ndarray:
        result = np.empty((len(positions), self.network.n_senses), np.float32)
        for first in range(0, len(positions), BATCH):
            windows = self.network.windows(ids, positions[first : first + BATCH])
            result[first : first + BATCH] = self.network.sense_probabilities(windows).cpu().numpy()
        return result

    @staticmethod
    def _locate(target: int | str, sentence: str) -> tuple[list[str], int | None]:
        tokens = tokenize(sentence)
        if isinstance(target, str):
            parts = tokenize(target)
            found = len(parts) == 1 and parts[0] in tokens
            return tokens, tokens.index(parts[0]) if found else None
        pieces = [piece for piece in sentence.split(" ") if piece]
        if not 0 <= target < len(pieces):
            raise LexsenseError(f"There is no token {target} in {sentence[:60]!r}.")
        at = len(tokenize(" ".join(pieces[:target])))
        return tokens, at if tokenize(pieces[target]) else None

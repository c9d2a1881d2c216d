"""A trained sense model: what can be asked of it."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
import pandas as pd
import torch

from lexsense.errors import LexsenseError
from lexsense.senses.network import SenseNetwork
from lexsense.support.files import PathLike
from lexsense.text.corpus import Corpus
from lexsense.text.occurrences import Uses
from lexsense.text.tokens import BREAK, normalise, tokenize, tokens_of
from lexsense.vectors.word_vectors import WordVectors, unit

BATCH = 2048
type Use = tuple[int | str, str | Sequence[str]]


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
        self._glosses: dict[int, list[str]] = {}

    def __repr__(self) -> str:
        size = f"{len(self.vectors):,} words, {self.network.n_senses} senses each"
        return f"<SenseModel ({self.network.KIND}): {size}>"

    def senses(self, word: str) -> np.ndarray:
        """One row for each sense, by its number; `labels` says which were not merged away."""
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
        """Each sense's share of the word's uses, its nearest words, and any gloss from WordNet.

        A sense that was merged into another has no row.
        """
        row = self.vectors.row(word)
        nearest = (self.vectors.most_similar(s, n, exclude=[word]) for s in self.senses(word))
        listed = [", ".join(other for other, _ in found) for found in nearest]
        table = pd.DataFrame({"share": self.shares(word), "nearest": listed}).rename_axis("sense")
        if self._glosses:
            table["gloss"] = self._glosses.get(row, "")
        return table[self.network.live()[row]]

    def labels(self, word: str) -> dict[int, str]:
        """For each sense, a gloss from WordNet if one fits, or else its nearest words."""
        rows = self.neighbours(word, 3).iterrows()
        return {sense: row.get("gloss") or row["nearest"] for sense, row in rows}

    def ranking(self) -> pd.DataFrame:
        """The words that have senses, with those whose senses differ most at the top."""
        words = [self.vectors.words[row] for row in self._described()]
        table = pd.DataFrame({"word": words, "uses": self.frequencies[self._described()]})
        table["separation"] = [self.separation(word) for word in words]
        return table.sort_values("separation", ascending=False, kind="stable", ignore_index=True)

    def tag(self, corpus: Corpus, word: str) -> pd.DataFrame:
        """Every use of `word` in `corpus`: its sense, how sure the model is, and the sentence."""
        row, ids = self.vectors.row(normalise(word)), corpus.ids(self.vectors.words)
        positions = np.flatnonzero(ids == row)
        found = self._probabilities(ids, positions)
        columns = {"sense": found.argmax(axis=1), "probability": found.max(axis=1)}
        return pd.DataFrame(columns | {"sentence": corpus.sentences(positions)})

    def sense_vectors(self) -> WordVectors:
        """A row for each sense in use, as "apple#0", and "pear#0" for a word with one meaning."""
        in_use = self._shares > 0
        in_use[~in_use.any(axis=1), 0] = True
        names = [f"{self.vectors.words[row]}#{sense}" for row, sense in zip(*in_use.nonzero())]
        return WordVectors(names, self._senses(np.arange(len(in_use)))[in_use])

    def mean_vectors(self) -> WordVectors:
        """Mean unit senses. Their inner product is the paper's mean cosine over pairs of senses."""
        senses, live = self._senses(np.arange(len(self.vectors))), self.network.live()
        return WordVectors(self.vectors.words, unit(senses).mean(axis=1, where=live[..., None]))

    def predict_proba(self, uses: Iterable[Use]) -> np.ndarray:
        """Sense probabilities for each (target, sentence); a row of NaN for an unknown target.

        A sentence is a string or a list of tokens. A target is a word, or the index of a token;
        a string's tokens are counted between its spaces.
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

    def predict(self, uses: Iterable[Use]) -> np.ndarray:
        """The likeliest sense for each (target, sentence); −1 for an unknown target."""
        probabilities = self.predict_proba(uses)
        return np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))

    def save(self, path: PathLike) -> None:
        from lexsense.senses.archive import write_model

        write_model(self, path)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        from lexsense.senses.archive import read_model

        return read_model(cls, path)

    def _described(self) -> np.ndarray:
        return np.flatnonzero(~np.isnan(self._shares[:, 0]))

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
    def _locate(target: int | str, sentence: str | Sequence[str]) -> tuple[list[str], int | None]:
        tokens = tokens_of(sentence)
        if isinstance(target, str):
            word = tokenize(target) if isinstance(sentence, str) else [normalise(target)]
            return tokens, tokens.index(word[0]) if len(word) == 1 and word[0] in tokens else None
        pieces = [*filter(None, sentence.split(" "))] if isinstance(sentence, str) else tokens
        if not 0 <= target < len(pieces):
            raise LexsenseError(f"There is no token {target} in {' '.join(pieces)[:60]!r}.")
        if pieces is tokens:
            return tokens, target
        at = len(tokenize(" ".join(pieces[:target])))
        return tokens, at if tokenize(pieces[target]) else None

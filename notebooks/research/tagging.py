"""What every scorer of senses asks of a model, and the clustering baseline."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

type Use = tuple[int, str]  # a token's index, counted between spaces, and the raw sentence


class Tagger(Protocol):
    def predict_proba(self, uses: Sequence[Use]) -> np.ndarray:
        """A row of sense probabilities for each use, or of NaN if the word is unknown."""


def likeliest(tagger: Tagger, uses: Sequence[Use]) -> np.ndarray:
    """Each use's sense, or −1 if it has none."""
    probabilities = tagger.predict_proba(uses)
    return np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))


def target(use: Use) -> str:
    return use[1].split(" ")[use[0]].lower()


class Clusters:
    """k-means on each word's `known` uses. `embed` gives a vector for each use of one word."""

    def __init__(
        self,
        embed: Callable[[tuple[Use, ...]], np.ndarray],
        known: Sequence[Use],
        n_senses: int = 4,
        seed: int = 0,
    ) -> None:
        self.embed, self.n_senses = embed, n_senses
        self.models = {
            word: KMeans(n_senses, n_init=10, random_state=seed).fit(embed(tuple(own)))
            for word, own in _by_word(known).items()
            if len(own) >= n_senses
        }

    def predict_proba(self, uses: Sequence[Use]) -> np.ndarray:
        found = np.full((len(uses), self.n_senses), np.nan)
        for word, own in _by_word(uses).items():
            if word in self.models:
                senses = self.models[word].predict(self.embed(tuple(own)))
                found[own.index] = np.eye(self.n_senses)[senses]
        return found


def _by_word(uses: Sequence[Use]) -> dict[str, pd.Series]:
    return dict(list(pd.Series(list(uses)).groupby(np.array([*map(target, uses)]))))

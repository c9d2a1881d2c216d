"""Scores for word vectors and sense models. Each comes with the share of items that it covers."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy.stats import spearmanr

from lexsense.evaluation.datasets import Analogy, Pair
from lexsense.text.tokens import normalise
from lexsense.vectors.word_vectors import WordVectors


class Senses(Protocol):
    def mean_vectors(self) -> WordVectors: ...


class Score(NamedTuple):
    """`value` is Spearman's ρ × 100 or an accuracy in per cent, and NaN if nothing is covered."""

    value: float
    covered: int
    total: int

    @property
    def coverage(self) -> float:
        return self.covered / max(1, self.total)


def _comparable(model: WordVectors | Senses) -> tuple[WordVectors, np.ndarray]:
    """Rows whose inner product is the cosine or, for senses, the mean cosine over all pairs."""
    if isinstance(model, WordVectors):
        return model, model.unit
    means = model.mean_vectors()
    return means, means.matrix


def score_pairs(model: WordVectors | Senses, pairs: Sequence[Pair]) -> Score:
    """Rank correlation of similarity with people's ratings, over the pairs with known words."""
    found = pair_similarities(model, pairs)
    known = ~np.isnan(found)
    ours, theirs = found[known], np.array([rating for _, _, rating in pairs])[known]
    defined = len(set(ours)) > 1 and len(set(theirs)) > 1
    rho = spearmanr(ours, theirs).statistic if defined else np.nan
    return Score(100 * float(rho), len(ours), len(pairs))


def pair_similarities(model: WordVectors | Senses, pairs: Sequence[Pair]) -> np.ndarray:
    """One for each pair, and NaN where a word is unknown."""
    vectors, rows = _comparable(model)
    places = ((vectors.find(a), vectors.find(b)) for a, b, _ in pairs)
    return np.array([np.nan if None in at else rows[at[0]] @ rows[at[1]] for at in places])


def score_analogies(
    model: WordVectors | Senses, questions: Sequence[Analogy], *, max_words: int = 30_000
) -> Score:
    """How often d is the word nearest to b − a + c, among the first `max_words`, bar a, b and c."""
    hits = analogy_hits(model, questions, max_words)
    hits = hits[~np.isnan(hits)]
    return Score(100 * float(hits.mean()) if len(hits) else np.nan, len(hits), len(questions))


def analogy_hits(
    model: WordVectors | Senses, questions: Sequence[Analogy], max_words: int = 30_000
) -> np.ndarray:
    """For each question 1 or 0, and NaN where one of its words is not among the candidates."""
    vectors, rows = _comparable(model)
    rows, spellings = rows[:max_words], [*map(normalise, vectors.words[:max_words])]
    lookup = {word: row for row, word in reversed(list(enumerate(spellings)))}  # as gensim does
    first_spelling = np.array([lookup[word] for word in spellings])
    ids = np.array([[lookup.get(normalise(w), max_words) for w in q] for q in questions], int)
    known = np.flatnonzero((ids.reshape(-1, 4) < max_words).all(axis=1))
    respelled = np.flatnonzero(first_spelling != np.arange(len(rows)))
    hits = np.full(len(questions), np.nan)
    for batch in (known[first : first + 256] for first in range(0, len(known), 256)):
        a, b, c, d = ids[batch].T
        similarity = (rows[b] - rows[a] + rows[c]) @ rows.T
        for given in (a, b, c):
            similarity[np.arange(len(a)), given] = -np.inf
            question, other = np.nonzero(given[:, None] == first_spelling[respelled])
            similarity[question, respelled[other]] = -np.inf
        hits[batch] = first_spelling[similarity.argmax(axis=1)] == d
    return hits

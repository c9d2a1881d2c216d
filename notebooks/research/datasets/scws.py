"""Stanford Contextual Word Similarities (Huang et al. 2012), with and without the context."""

from functools import cache

import numpy as np
from scipy.stats import spearmanr

from lexsense import SenseModel, score_pairs
from lexsense.vectors.word_vectors import unit
from research.datasets.corpora import data_file


@cache
def rows() -> list[list[str]]:
    lines = data_file("scws/ratings.txt").read_text("utf-8").rstrip("\n").split("\n")
    return [line.split("\t") for line in lines]


def pairs() -> list[tuple[str, str, float]]:
    return [(row[1], row[3], float(row[7])) for row in rows()]


def similarities(model: SenseModel) -> np.ndarray:
    """Each pair of senses counts by its probability in the sentences. NaN for an unknown word."""
    is_known = [a in model.vectors and b in model.vectors for a, b, _ in pairs()]
    known = [row for row, wanted in zip(rows(), is_known) if wanted]

    def in_context(word_column: int, text_column: int) -> np.ndarray:
        uses = []
        for row in known:
            before, after = row[text_column].split("<b>", 1)
            text = f"{before} {row[word_column]} {after.split('</b>', 1)[1]}"
            uses.append((len(before.split()), " ".join(text.split())))
        senses = unit(np.stack([model.senses(row[word_column]) for row in known]))
        return np.einsum("us,usd->ud", model.predict_proba(uses), senses)

    found = np.full(len(is_known), np.nan)
    found[is_known] = (in_context(1, 5) * in_context(3, 6)).sum(axis=1)
    return found


def score(model: SenseModel) -> dict[str, float]:
    found, ratings = similarities(model), [rating for *_, rating in pairs()]
    return {
        "scws_with_context": 100 * spearmanr(found, ratings, nan_policy="omit").statistic,
        "scws_without": score_pairs(model, pairs()).value,
        "scws_base": score_pairs(model.vectors, pairs()).value,
        "scws_covered": np.mean(~np.isnan(found)),
    }

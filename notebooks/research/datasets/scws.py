"""Stanford Contextual Word Similarities (Huang et al. 2012), with and without the context."""

from contextlib import suppress
from functools import cache

import numpy as np
from scipy.stats import spearmanr

from lexsense import LexsenseError, SenseModel, score_pairs
from lexsense.vectors.word_vectors import unit
from research.datasets.corpora import data_file
from research.tagging import Tagger


@cache
def rows() -> list[list[str]]:
    lines = data_file("scws/ratings.txt").read_text("utf-8").rstrip("\n").split("\n")
    return [line.split("\t") for line in lines]


def pairs() -> list[tuple[str, str, float]]:
    return [(row[1], row[3], float(row[7])) for row in rows()]


def similarities(tagger: Tagger) -> np.ndarray:
    """Each pair of senses counts by its probability in the sentences. NaN for an unknown word.

    The tagger must also have `senses(word)`, a vector for each sense.
    """

    def in_context(word_column: int, text_column: int) -> dict[int, np.ndarray]:
        uses, found = [], {}
        for row in rows():
            before, after = row[text_column].split("<b>", 1)
            text = f"{before} {row[word_column]} {after.split('</b>', 1)[1]}"
            uses.append((len(before.split()), " ".join(text.split())))
        for at, weights in enumerate(tagger.predict_proba(uses)):
            if not np.isnan(weights[0]):
                with suppress(LexsenseError):  # a hyphenated word is tagged by its first half
                    found[at] = weights @ unit(tagger.senses(rows()[at][word_column]))
        return found

    a, b = in_context(1, 5), in_context(3, 6)
    return np.array([a[at] @ b[at] if at in a and at in b else np.nan for at in range(len(rows()))])


def score(model: SenseModel) -> dict[str, float]:
    found, ratings = similarities(model), [rating for *_, rating in pairs()]
    return {
        "scws_with_context": 100 * spearmanr(found, ratings, nan_policy="omit").statistic,
        "scws_without": score_pairs(model, pairs()).value,
        "scws_base": score_pairs(model.vectors, pairs()).value,
        "scws_covered": np.mean(~np.isnan(found)),
    }

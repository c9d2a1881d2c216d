"""Stanford Contextual Word Similarities (Huang et al. 2012), with and without the context."""

import numpy as np
from scipy.stats import spearmanr

from book.data import data_file
from lexsense import SenseModel, score_pairs
from lexsense.vectors import unit


def score(model: SenseModel) -> dict[str, float]:
    """With context, each pair of senses counts by its probability; without, all count alike."""
    lines = data_file("scws/ratings.txt").read_text("utf-8").rstrip("\n").split("\n")
    rows = [line.split("\t") for line in lines]
    known = [row for row in rows if row[1] in model.vectors and row[3] in model.vectors]

    def in_context(word_column: int, text_column: int) -> np.ndarray:
        uses = []
        for row in known:
            before, after = row[text_column].split("<b>", 1)
            text = f"{before} {row[word_column]} {after.split('</b>', 1)[1]}"
            uses.append((len(before.split()), " ".join(text.split())))
        senses = unit(np.stack([model.senses(row[word_column]) for row in known]))
        return np.einsum("us,usd->ud", model.predict_proba(uses), senses)

    pairs = [(row[1], row[3], float(row[7])) for row in known]
    similarity = (in_context(1, 5) * in_context(3, 6)).sum(axis=1)
    return {
        "scws_with_context": 100 * spearmanr(similarity, [p[2] for p in pairs]).statistic,
        "scws_without": score_pairs(model, pairs).value,
        "scws_base": score_pairs(model.vectors, pairs).value,
        "scws_covered": len(known) / len(rows),
    }

"""Measurements for chapter 5 that are too long for a cell."""

import numpy as np
import pandas as pd
from scipy import sparse

from lexsense import Counts, KbEMF, WordVectors, read_pairs, score_pairs
from lexsense.evaluation.datasets import bundled
from research.cache import cached_arrays

SAMPLED_ROWS = 300


def loss_curve(estimator: KbEMF, counts: Counts, S: sparse.csr_array) -> pd.DataFrame:
    """After each sweep: the EMF loss on evenly spaced rows, and R."""

    def compute() -> dict:
        problem, points = estimator.problem(counts, S), []
        rows = slice(0, None, len(counts.words) // SAMPLED_ROWS + 1)
        X = problem.X[rows].toarray()
        Q = X + np.outer(problem.word_negatives[rows], problem.context_share)

        def record(W: np.ndarray, C: np.ndarray) -> None:
            s = W[rows] @ C.T
            loss = (Q * np.logaddexp(0, s) - X * s).sum() / X.sum()
            points.append((loss, (W * (problem.L @ W)).sum() / S.nnz))

        estimator.fit(counts, S, callback=record)
        return {"points": points}

    points = cached_arrays("curve", compute, estimator, counts, S)["points"]
    sweeps = pd.RangeIndex(1, len(points) + 1, name="sweep")
    return pd.DataFrame(points, sweeps, ["EMF loss per count", "mean squared length of a link"])


def linked_and_unlinked(models: dict[str, WordVectors], S: sparse.csr_array) -> pd.DataFrame:
    """SimLex, scored apart on the pairs that S links and on those that it does not."""
    words = next(iter(models.values()))
    parts: dict[str, list] = {"linked": [], "not linked": []}
    for a, b, rating in read_pairs(bundled("SimLex")):
        if a in words and b in words:
            parts["linked" if S[words.row(a), words.row(b)] else "not linked"].append(
                (a, b, rating)
            )
    table = {
        f"SimLex, {len(pairs)} pairs {name}": [score_pairs(m, pairs).value for m in models.values()]
        for name, pairs in parts.items()
    }
    return pd.DataFrame(table, list(models)).round(1)

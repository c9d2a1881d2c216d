"""Our constraint beside KbEMF, retrofitting and smoothing, with paired intervals.

Our settings were chosen on the even-numbered items, so the odd-numbered ones are the test.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lexsense import KbEMF, WordVectors
from research import bootstrap
from research.datasets import texts, word_benchmarks
from research.fitting import fit_vectors
from research.methods import constraints, word_baselines
from research.records import measured, save
from research.settings import SCALE, SEEDS

AFTER_TRAINING = constraints.BASELINES | {"ours": constraints.ours()} | constraints.REMOVALS
METHODS = ("no lexicon", "KbEMF", "KbEMF with our links", *AFTER_TRAINING)
TESTS = ("SimLex", "SimLex, no edge", "WS353", "MEN", "analogies", "analogies, no edge")
RIVALS = {
    "over_none": "no lexicon",
    "over_smoothing": "smoothing",
    "over_kbemf": "KbEMF",
    "over_kbemf_our_links": "KbEMF with our links",
    "over_retrofitting": "retrofitting",
    "over_retrofitting_our_links": "retrofitting with our links",
}


def vectors_of(method: str, seed: int) -> WordVectors:
    """From centred W + C, as `lexsense train` makes it."""
    words = texts.vocabulary("small")
    if method == "KbEMF with our links":  # in training, a negative link would have no bound
        S = constraints.links(tuple(words)).maximum(0)
        return fit_vectors(
            KbEMF(dim=SCALE.dim, random_state=seed), texts.counts("small"), S
        ).vectors_
    both = sum(word_baselines.kbemf("small", seed, float(method == "KbEMF")).values())
    start = WordVectors(words, both - both.mean(axis=0))
    return WordVectors(words, AFTER_TRAINING[method](start)) if method in AFTER_TRAINING else start


def answers(method: str, seed: int) -> dict[str, np.ndarray]:
    return word_benchmarks.answers(vectors_of(method, seed), {t.split(", ")[0] for t in TESTS})


@cache
def has_no_edge(name: str) -> np.ndarray:
    """For a pair, between its words; for an analogy, between the answer and any word given."""
    words = texts.vocabulary("small")
    *given, last = word_benchmarks.word_rows(name, words).T
    edges = constraints.any_edge(words)
    return np.all([edges[other, last] == 0 for other in given], axis=0)


@cache
def replicates(method: str, test: str, part: str) -> tuple[np.ndarray, np.ndarray]:
    """A row for each seed, and whether each chosen item was covered."""
    name, _, subset = test.partition(", ")
    found = np.array([measured(answers, method, seed)[name] for seed in SEEDS])
    chosen = (np.arange(found.shape[1]) % 2 == 0) | (part == "all")  # items count from 1
    chosen &= has_no_edge(name) if subset else True
    rows = [
        word_benchmarks.replicates(np.where(chosen, row, np.nan), name, SCALE.resamples)
        for row in found
    ]
    return np.array(rows), ~np.isnan(found[0, chosen])


def main(folder: Path) -> None:
    rows = []
    for method, test, part in pd.MultiIndex.from_product([METHODS, TESTS, ("odd", "all")]):
        own, covered = replicates(method, test, part)
        row = {"method": method, "benchmark": test, "part": part, "items": len(covered)}
        row |= {"covered": covered.mean(), "score": own[:, 0].mean(), "least_seed": own[:, 0].min()}
        for column, rival in RIVALS.items():
            row |= bootstrap.columns(column, (own - replicates(rival, test, part)[0]).mean(axis=0))
        rows.append(row)
    notes = {"texts": texts.notes("small"), "scale": SCALE.now(), "seeds": SEEDS}
    save("constraint", pd.DataFrame(rows).round(3), notes, folder)

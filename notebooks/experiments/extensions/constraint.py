"""Our constraint beside KbEMF, retrofitting and smoothing, on all items and on the odd-numbered."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lexsense import KbEMF, WordVectors
from lexsense.support.files import cache_folder
from research import bootstrap
from research.cache import code_fingerprint, fingerprint, library_code
from research.datasets import texts, word_benchmarks
from research.fitting import cached_arrays, fit_vectors
from research.methods import constraints, word_baselines
from research.records import save
from research.scale import SCALE, SEEDS

AFTER_TRAINING = constraints.BASELINES | {"ours": constraints.ours()} | constraints.REMOVALS
METHODS = ("no lexicon", "KbEMF", "KbEMF with our links", *AFTER_TRAINING)
TESTS = ("SimLex", "SimLex, no edge", "WS353", "MEN", "analogies", "analogies, no edge")
RIVALS = {"over_none": "no lexicon", "over_smoothing": "smoothing"}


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
    def compute() -> dict:
        vectors = vectors_of(method, seed)
        found = {
            name: word_benchmarks.similarities(vectors, name) for name in ("SimLex", "WS353", "MEN")
        }
        return found | {"analogies": word_benchmarks.hits(vectors)}

    code = library_code(), code_fingerprint(constraints.__file__)
    key = fingerprint(method, seed, SCALE, texts.corpus("small").checksum, code)
    return cached_arrays(cache_folder() / f"constraint-{key}.npz", compute)


@cache
def has_no_edge(name: str) -> np.ndarray:
    """For a pair, between its words; for an analogy, between the answer and any word given."""
    words = texts.vocabulary("small")
    table = (
        word_benchmarks.questions()
        if name == "analogies"
        else pd.DataFrame(word_benchmarks.pairs(name))
    )
    cells = table.iloc[:, : 4 if name == "analogies" else 2].map(str.lower).to_numpy()
    *given, last = pd.Index(words).get_indexer(cells.ravel()).reshape(cells.shape).T
    edges = constraints.any_edge(words)
    return np.all([edges[other, last] == 0 for other in given], axis=0)


@cache
def replicates(method: str, test: str, part: str) -> tuple[np.ndarray, np.ndarray]:
    """A row for each seed, and whether each chosen item was covered."""
    name, _, subset = test.partition(", ")
    found = np.array([answers(method, seed)[name] for seed in SEEDS])
    chosen = (np.arange(found.shape[1]) % 2 == 0) | (part == "all")  # items count from 1
    chosen &= has_no_edge(name) if subset else True
    rows = [
        word_benchmarks.replicates(np.where(chosen, row, np.nan), name, SCALE.resamples)
        for row in found
    ]
    return np.array(rows), ~np.isnan(found[0, chosen])


def main(folder: Path) -> None:
    rows = []
    for method, test, part in pd.MultiIndex.from_product([METHODS, TESTS, ("all", "odd")]):
        own, covered = replicates(method, test, part)
        row = {"method": method, "benchmark": test, "part": part, "items": len(covered)}
        row |= {"covered": covered.mean(), "score": own[:, 0].mean(), "least_seed": own[:, 0].min()}
        for column, rival in RIVALS.items():
            row |= bootstrap.columns(column, (own - replicates(rival, test, part)[0]).mean(axis=0))
        rows.append(row)
    notes = {"texts": texts.notes("small"), "scale": SCALE, "seeds": SEEDS}
    save("constraint", pd.DataFrame(rows).round(3), notes, folder)

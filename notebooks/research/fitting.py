"""Fitting through the cache, so that every chapter opens alone and a second run is quick."""

import copy
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

from lexsense import Corpus, Counts, KbEMF, SenseModel, WordVectors
from lexsense.support.estimator import Estimator
from lexsense.support.files import DAMAGE, cache_folder, replacing
from research.cache import fingerprint, library_code

_DAMAGED = (OSError, *DAMAGE)


def cache_entry(estimator: Estimator, *inputs: object) -> Path:
    kind = type(estimator).__name__
    settings = estimator.get_params() | {"verbose": None, "threads": None}
    return cache_folder() / f"{kind}-{fingerprint(library_code(), settings, *inputs)}.npz"


def cached_arrays(path: Path, compute: Callable[[], dict]) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            return dict(np.load(file))
    except _DAMAGED:
        arrays = {name: np.asarray(value) for name, value in compute().items()}
        with replacing(path) as scratch:
            np.savez(scratch, allow_pickle=False, **arrays)
        return arrays


def fit_vectors(estimator: KbEMF, counts: Counts, lexicon: object = None) -> KbEMF:
    """`estimator.fit(counts, lexicon)`, from the cache if it has run before."""

    def compute() -> dict:
        fitted = copy.copy(estimator).fit(counts, lexicon, checkpoints=cache_folder())
        return {"W": fitted.W_, "C": fitted.C_, "vectors": fitted.vectors_.matrix}

    start = (
        (estimator.W_, estimator.C_) if estimator.warm_start and hasattr(estimator, "W_") else ()
    )
    inputs = counts.words, counts.matrix, lexicon if estimator.gamma else None, *start
    arrays = cached_arrays(cache_entry(estimator, *inputs), compute)
    estimator.W_, estimator.C_ = arrays["W"], arrays["C"]
    estimator.vectors_ = WordVectors(counts.words, arrays["vectors"])
    return estimator


def fit_senses[E: Estimator](estimator: E, corpus: Corpus, vectors: WordVectors) -> E:
    """`estimator.fit(corpus, vectors)`, from the cache if it has run before."""
    path = cache_entry(estimator, corpus.checksum, vectors.words, vectors.matrix)
    try:
        estimator.model_ = SenseModel.load(path)
        learned = json.loads(path.with_suffix(".json").read_text())
    except _DAMAGED:
        estimator.fit(corpus, vectors, checkpoints=cache_folder()).model_.save(path)
        held_out = getattr(estimator, "held_out_", np.empty(0))
        learned = {"history": estimator.history_, "held_out": held_out.tolist()}
        with replacing(path.with_suffix(".json")) as scratch:
            scratch.write_text(json.dumps(learned))
    estimator.history_, estimator.held_out_ = learned["history"], np.array(learned["held_out"], int)
    return estimator

"""One trained model of the papers' experiments, and its answer to every benchmark item."""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from lexsense import Corpus, KbEMF, MixtureSenses, PaperSenses, Reading, WordVectors
from lexsense.vectors.word_vectors import unit
from research.datasets import texts, word_benchmarks
from research.fitting import cache_entry, cached_arrays, fit_senses
from research.methods import word_baselines
from research.methods.constraints import retrofit
from research.scale import SCALE

# The landmarks of the HAGCNM paper's Figure 3.
LANDMARKS = {
    "computing": ["mac", "iphone", "computer"],
    "fruit": ["pineapple", "banana", "fruit"],
}


@dataclass(frozen=True, kw_only=True)
class Run:
    """Under a sense model the base has seed 0, and `seed` is the senses' alone."""

    text: str = "small"
    base: str = "CBOW"  # or "skip-gram", "GloVe", "SVD", "KbEMF"
    dim: int = SCALE.dim
    matrix: str = "W"  # or "W+C"
    gamma: float = 0.0
    relations: str = "all"
    model: str = "base"  # or "retrofitted", "paper", "ours"
    tokens: int = 0  # that a sense model trains on; 0 is the paper's Ran-MWE
    n_senses: int = 4
    window: int = 20
    dropped: float = 0.25
    residual: bool = False
    seed: int = 0

    @property
    def has_senses(self) -> bool:
        return self.model in ("paper", "ours")


def raw_vectors(run: Run) -> WordVectors:
    seed = 0 if run.has_senses else run.seed
    if run.base == "KbEMF":
        both = word_baselines.kbemf(run.text, seed, run.gamma, run.relations)
    else:
        both = word_baselines.matrices(run.base, run.text, run.dim, seed)
    matrix = both["W"] + both["C"] if run.matrix == "W+C" else both["W"]
    return WordVectors(texts.vocabulary(run.text), matrix)


def single_vectors(run: Run) -> WordVectors:
    vectors = word_baselines.finished(raw_vectors(run).matrix, run.text)
    if run.model != "retrofitted":
        return vectors
    S = word_baselines.lexicon(run.text, run.relations)
    return WordVectors(vectors.words, retrofit(vectors.matrix, S))


@cache
def our_text(text: str) -> Corpus:
    """Our model reads all that it is given, so the large corpus is thinned."""
    if text != "large":
        return texts.corpus(text)
    with texts.tokenised(text).open(encoding="utf-8") as lines:
        return Corpus(line for at, line in enumerate(lines) if at % SCALE.our_passages == 0)


def estimator(run: Run) -> PaperSenses | MixtureSenses:
    """One thread, so that processor time is comparable and a seed gives one result."""
    shared = {"n_senses": run.n_senses, "focus": ["apple"], "examples": 0, "threads": 1}
    if run.model == "ours":
        steps = SCALE.our_steps if run.tokens else 0
        return MixtureSenses(steps=steps, random_state=run.seed, **shared)
    return PaperSenses(
        tokens=run.tokens,
        window=run.window,
        one_stream=True,
        reading=Reading(dropout=run.dropped, residual=run.residual),
        min_count=None,
        random_state=run.seed,
        **shared,
    )


def _answers(vectors: WordVectors | object) -> dict[str, np.ndarray]:
    found = {
        name: word_benchmarks.similarities(vectors, name) for name in word_benchmarks.PAIR_SETS
    }
    return found | {"analogies": word_benchmarks.hits(vectors)}


def _landmark_cosines(vectors: WordVectors, points: np.ndarray) -> np.ndarray:
    """For each point, its mean cosine with each group of landmarks."""
    groups = [np.mean([unit(vectors[w]) for w in words], axis=0) for words in LANDMARKS.values()]
    return unit(points) @ np.transpose(groups)


def _train_and_answer(run: Run) -> dict:
    if not run.has_senses:
        vectors = single_vectors(run)
        return _answers(vectors) | {"apple": _landmark_cosines(vectors, vectors["apple"][None])}
    corpus = our_text(run.text) if run.model == "ours" else texts.corpus(run.text)
    vectors, started = raw_vectors(run), time.process_time()
    if run.text == "large" and run.model == "paper":  # kept, for the drift figure
        fitted, seconds = fit_senses(estimator(run), corpus, vectors), np.nan
    else:
        fitted, seconds = estimator(run).fit(corpus, vectors), time.process_time() - started
    model = fitted.model_
    return _answers(model) | {
        "best sense": word_benchmarks.best_sense_hits(model, word_benchmarks.questions()),
        "apple": _landmark_cosines(model.vectors, model.senses("apple")),
        "cpu_seconds": seconds,
        "curve": pd.DataFrame(fitted.history_).to_numpy(float),
    }


@cache
def outcomes(run: Run) -> dict[str, np.ndarray]:
    """Similarities and hits, by benchmark. They are cached; the model itself is not."""
    code = estimator(run) if run.has_senses else KbEMF()
    path = cache_entry(
        code, "outcomes", run, SCALE, word_baselines.CODE, texts.corpus(run.text).checksum
    )
    return cached_arrays(path, lambda: _train_and_answer(run))

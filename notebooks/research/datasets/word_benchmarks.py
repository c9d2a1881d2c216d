"""Benchmarks item by item, which is what a paired interval needs."""

from functools import cache

import numpy as np
import pandas as pd

from lexsense import SenseModel, WordVectors, read_analogies, read_pairs
from lexsense.evaluation.datasets import Pair, bundled
from lexsense.evaluation.scores import analogy_hits, pair_similarities
from lexsense.senses.inference import senses_of
from lexsense.vectors.word_vectors import unit
from research import bootstrap
from research.datasets.corpora import data_file

CANDIDATES = 30_000
PAIR_FILES = {
    "WS353-Sim": "WS-353-SIM",
    "WS353-Rel": "WS-353-REL",
    "MC": "MC-30",
    "RG": "RG-65",
    "RW": "RW-STANFORD",
    "MEN": "MEN-TR-3k",
}
PAIR_SETS = (*PAIR_FILES, "WS353", "SimLex")
PAPER_PAIR_SETS = PAIR_SETS[:5]


@cache
def pairs(name: str) -> list[Pair]:
    """WS353 and SimLex come with gensim; the others need the data folder."""
    if name in PAIR_FILES:
        return read_pairs(data_file(f"wordsim/EN-{PAIR_FILES[name]}.txt"))
    return read_pairs(bundled(name))


@cache
def questions() -> pd.DataFrame:
    """The Google analogies: a is to b as c is to d, with the section and kind of each."""
    path = bundled("analogies")
    lines = pd.Series(path.read_text("utf-8").splitlines())
    headings = lines.str.startswith(":")
    sections = lines.where(headings).ffill()[~headings].str[2:].to_numpy()
    table = pd.DataFrame(read_analogies(path), columns=[*"abcd"]).map(str.lower)
    kinds = ["syntactic" if name.startswith("gram") else "semantic" for name in sections]
    return table.assign(section=sections, kind=kinds)


def hits(model: WordVectors | SenseModel) -> np.ndarray:
    return analogy_hits(model, questions()[[*"abcd"]].to_numpy(), CANDIDATES)


def similarities(model: WordVectors | SenseModel, name: str) -> np.ndarray:
    return pair_similarities(model, pairs(name))


def replicates(answers: np.ndarray, name: str, resamples: int = bootstrap.RESAMPLES) -> np.ndarray:
    """The score of `hits` or `similarities` on the test itself, then on each resample."""
    if name in PAIR_SETS:
        return bootstrap.spearman(answers, [rating for *_, rating in pairs(name)], resamples)
    return bootstrap.accuracy(answers, questions(), resamples)


def best_sense_hits(model: SenseModel, asked: pd.DataFrame) -> np.ndarray:
    """Analogies where two words are as similar as their closest senses, not their mean."""
    words = model.vectors.words[:CANDIDATES]
    senses = unit(senses_of(model.network, np.arange(len(words))))
    ids = pd.Index(words).get_indexer(asked[[*"abcd"]].to_numpy().ravel()).reshape(-1, 4)
    known = np.flatnonzero((ids >= 0).all(axis=1))
    used = np.unique(ids[known, :3])
    closest = np.full((len(used), len(words)), -1, np.float32)
    for own, other in np.ndindex(senses.shape[1], senses.shape[1]):
        np.maximum(closest, senses[used, own] @ senses[:, other].T, out=closest)
    found = np.full(len(asked), np.nan)
    for question in known:
        a, b, c = np.searchsorted(used, ids[question, :3])
        similarity = closest[b] - closest[a] + closest[c]
        similarity[ids[question, :3]] = -np.inf
        found[question] = similarity.argmax() == ids[question, 3]
    return found

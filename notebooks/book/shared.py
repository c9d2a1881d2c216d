"""The corpus and the models that several chapters use, at the book's size."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from lexsense import (
    Corpus,
    Counts,
    KbEMF,
    MixtureSenses,
    PaperSenses,
    SenseModel,
    WordVectors,
    count_pairs,
    read_analogies,
    read_pairs,
    score_analogies,
    score_pairs,
)
from lexsense.evaluation.datasets import bundled
from research.datasets import corpora, pseudowords
from research.fitting import fit_senses, fit_vectors
from research.settings import CORPUS, FIGURES, ROOT, SIZE, SIZE_NAME

CORPUS_NAME = {"nltk": "NLTK's English corpora", "text8": "Text8"}.get(CORPUS, Path(CORPUS).name)


@cache
def corpus() -> Corpus:
    if CORPUS == "nltk":
        return Corpus.from_files(corpora.nltk_text(small=SIZE_NAME == "small"))
    return Corpus.from_files(
        corpora.text8() if CORPUS == "text8" else ROOT / Path(CORPUS).expanduser()
    )


def count(text: Corpus) -> Counts:
    return count_pairs(text, min_count=SIZE.min_count, max_words=SIZE.max_words)


@cache
def counts() -> Counts:
    return count(corpus())


def kbemf(**settings: object) -> KbEMF:
    return KbEMF(dim=SIZE.dim, sweeps=SIZE.sweeps, verbose=not FIGURES).set_params(**settings)


@cache
def base_vectors() -> WordVectors:
    """EMF with no lexicon: the frozen vectors under both sense models."""
    return fit_vectors(kbemf(gamma=0), counts()).vectors_


def known(words: str, at_least: int = 1) -> list[str]:
    """Those of `words` that the corpus has, with stand-ins if there are too few."""
    vocabulary = corpus().vocabulary(SIZE.min_count, SIZE.max_words)
    found = [word for word in words.split() if word in vocabulary]
    spare = [word for word in vocabulary[len(vocabulary) // 20 :] if word not in found]
    return found + spare[: max(0, at_least - len(found))]


def pairs(S: sparse.csr_array, wanted: str) -> dict[tuple[str, str], str]:
    """Those of "a-b c-d" that the corpus has, or some stand-in, and how S links each."""
    vectors, kinds = base_vectors(), {1: "linked", 0: "not linked", -1: "opposed"}
    found = [pair.split("-") for pair in wanted.split()]
    found = [pair for pair in found if all(word in vectors for word in pair)] or [known("", 2)]
    return {(a, b): kinds[np.sign(S[vectors.row(a), vectors.row(b)])] for a, b in found}


def paper_senses(text: Corpus | None = None, **settings: object) -> PaperSenses:
    defaults = {"tokens": SIZE.paper_tokens, "focus": known("apple bank", 2), "min_count": None}
    estimator = PaperSenses(one_stream=True, verbose=not FIGURES, **defaults | settings)
    return fit_senses(estimator, text or corpus(), base_vectors())


def our_senses(
    text: Corpus | None = None,
    vectors: WordVectors | None = None,
    kind: type[MixtureSenses] = MixtureSenses,
    **settings: object,
) -> MixtureSenses:
    defaults = {"steps": SIZE.sense_steps, "focus": known("apple bank", 2), "min_count": None}
    return fit_senses(kind(**defaults | settings), text or corpus(), vectors or base_vectors())


def made_up_words() -> tuple[pseudowords.Pseudowords, WordVectors]:
    """The corpus with pairs of words merged, and base vectors that never saw them apart."""
    candidates = pseudowords.one_meaning(corpus(), 3 * SIZE.pseudowords, most_uses=800)
    made = pseudowords.make(
        corpus(), base_vectors(), [w for w in candidates if w in base_vectors()]
    )
    return made, fit_vectors(kbemf(gamma=0), count(made.corpus)).vectors_


def scores(models: dict[object, WordVectors | SenseModel]) -> pd.DataFrame:
    """Spearman's ρ × 100 on two sets of rated pairs, and per cent right on analogies."""
    pairs = {name: read_pairs(bundled(name)) for name in ("WS353", "SimLex")}
    questions, rows = read_analogies(bundled("analogies")), {}
    for label, model in models.items():
        found = {name: score_pairs(model, rated) for name, rated in pairs.items()}
        found["analogies"] = score_analogies(model, questions)
        rows[label] = {f"{name} ({s.coverage:.0%} covered)": s.value for name, s in found.items()}
    return pd.DataFrame.from_dict(rows, orient="index").round(1)

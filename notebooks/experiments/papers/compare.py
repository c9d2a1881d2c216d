"""From runs to scores, and to differences with paired intervals."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cache

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from experiments.papers.runs import Run, outcomes
from research import bootstrap
from research.datasets import texts, word_benchmarks
from research.methods import word_baselines
from research.settings import SCALE

KINDS = ("semantic", "syntactic")  # of the Google analogies


def train(runs: Iterable[Run]) -> None:
    """Every run that the cache lacks. Bases go first, or two workers would fit the same one."""
    runs = list(dict.fromkeys(runs))
    first = [Run(text=run.text, base=run.base, dim=run.dim) for run in runs if run.has_senses]
    for wave in (list(dict.fromkeys(first)), runs):
        finished = Parallel(return_as="generator_unordered")(map(delayed(outcomes), wave))
        for _ in tqdm(finished, "Runs", len(wave), disable=not wave):
            pass


@cache
def linked(text: str, name: str) -> np.ndarray:
    """Which rated pairs WordNet links, by any of the four relations."""
    a, b = word_benchmarks.word_rows(name, texts.vocabulary(text)).T
    return (a >= 0) & (b >= 0) & (word_baselines.lexicon(text)[a, b] > 0)


def answers(run: Run, benchmark: str) -> tuple[np.ndarray, np.ndarray]:
    """The run's answer to each item, and which items count: "MC", "SimLex, linked" and so on."""
    name, _, part = benchmark.partition(", ")
    if name in KINDS:
        chosen = word_benchmarks.questions()["kind"] == name
        return outcomes(run)[part or "analogies"], chosen.to_numpy()
    found = outcomes(run)[name]
    chosen = linked(run.text, name) == (part == "linked") if part else np.full(len(found), True)
    return found, chosen


@cache
def replicates(run: Run, benchmark: str) -> np.ndarray:
    found, chosen = answers(run, benchmark)
    name = "analogies" if benchmark.startswith(KINDS) else benchmark.split(", ")[0]
    return word_benchmarks.replicates(np.where(chosen, found, np.nan), name, SCALE.resamples)


def scores(runs: Sequence[Run], *benchmarks: str) -> np.ndarray:
    """A row of replicates for each seed's run, averaged over the benchmarks."""
    return np.array([np.mean([replicates(run, b) for b in benchmarks], axis=0) for run in runs])


def summarise(
    runs: Sequence[Run], against: dict[str, Sequence[Run]], benchmarks: Sequence[str]
) -> pd.DataFrame:
    """A row for each benchmark: the mean over the seeds, and its gains `against` others."""
    rows = []
    for benchmark in benchmarks:
        found, chosen = answers(runs[0], benchmark)
        own = scores(runs, benchmark)
        row = asdict(runs[0]) | {"seeds": len(runs), "benchmark": benchmark, "items": chosen.sum()}
        row["covered"] = np.mean(~np.isnan(found[chosen]))
        row["score"], row["low"], row["high"] = bootstrap.interval(own.mean(axis=0))
        row["seed_range"] = np.ptp(own[:, 0])
        for name, others in against.items():
            # One vector has one sense, which is its best.
            theirs = benchmark if others[0].has_senses else benchmark.removesuffix(", best sense")
            row |= bootstrap.columns(name, own.mean(axis=0) - scores(others, theirs).mean(axis=0))
        rows.append(row)
    return pd.DataFrame(rows).drop(columns="seed")

"""The benchmark tables of both papers, and the sweeps around them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.papers import plan
from experiments.papers.compare import summarise, train
from experiments.papers.plan import seeds
from experiments.papers.runs import Run, outcomes
from lexsense import KbEMF
from research.datasets import texts, word_benchmarks
from research.methods import kbemf_curves, word_baselines
from research.records import save
from research.settings import SCALE, SEEDS

PAPER_BENCHMARKS = ("semantic", "syntactic", *word_benchmarks.PAPER_PAIR_SETS)
BEST_SENSE = ("semantic, best sense", "syntactic, best sense")
GENERAL = ("SimLex", "WS353", "MEN", "analogies")
BY_LINK = ("SimLex, linked", "SimLex, unlinked")


def record(name: str, parts: Sequence[pd.DataFrame], folder: Path) -> None:
    """Settings that no row of the table varies move to its first line."""
    table = pd.concat(parts, ignore_index=True)
    fixed = [key for key in Run.__annotations__ if key in table and table[key].nunique() == 1]
    notes = {
        "texts": texts.notes(*table["text"].unique()),
        "scale": SCALE.now(),
        "settings": table[fixed].to_dict("records")[0],
        "seeds": SEEDS[: table["seeds"].max()],
    }
    save(name, table.drop(columns=fixed).round(3), notes, folder)


def baselines(folder: Path) -> None:
    methods = [(n, replace(r, matrix=m)) for n, r in plan.methods().items() for m in plan.MATRICES]
    train(run for _, method in methods for run in seeds(method))
    parts = []
    for name, run in methods:
        against = {"over_skip_gram": seeds(Run(base="skip-gram", matrix=run.matrix))}
        table = summarise(seeds(run), against, ("semantic", "syntactic", *outcomes(run)))
        parts.append(table.assign(method=name))
    record("baselines", parts, folder)


def senses(folder: Path) -> None:
    entries = [(base, model) for base in plan.table_bases() for model in ("paper", "ours")]
    train(r for e in entries for run in (plan.untrained(*e), plan.trained(*e)) for r in seeds(run))
    parts = [summarise([base], {}, PAPER_BENCHMARKS) for base in plan.table_bases()]
    for base, model in entries:
        untrained, against = seeds(plan.untrained(base, model)), {"over_base": [base]}
        parts.append(summarise(untrained, against, PAPER_BENCHMARKS + BEST_SENSE))
        against["over_untrained"] = untrained
        trained = seeds(plan.trained(base, model))
        parts.append(summarise(trained, against, PAPER_BENCHMARKS + BEST_SENSE))
    record("senses", parts, folder)


def cost(runs: Sequence[Run]) -> dict[str, float]:
    found = [outcomes(run) for run in runs]
    return {
        "cpu_seconds": np.mean([each["cpu_seconds"] for each in found]),
        "perplexity": np.exp(np.mean([each["curve"][-1, -1] for each in found])),
    }


def _one_at_a_time(name: str, settings: dict[str, tuple], folder: Path) -> None:
    train(run for varied in plan.varied(settings) for run in seeds(varied))
    parts = []
    for run in plan.varied(settings):
        against = {"over_base": [plan.base_of(run)], "over_reference": seeds(plan.reference())}
        table = summarise(seeds(run), against, ("analogies", *PAPER_BENCHMARKS))
        parts.append(table.assign(**cost(seeds(run))))
    record(name, parts, folder)


def sweeps(folder: Path) -> None:
    _one_at_a_time("sweeps", plan.sweeps(), folder)


def ablations(folder: Path) -> None:
    _one_at_a_time("ablations", plan.ABLATIONS, folder)


def _against_emf(name: str, runs: list[Run], folder: Path) -> None:
    train(run for each in runs for run in seeds(each))
    parts = []
    for run in runs:
        against = {"over_emf": seeds(plan.kbemf(matrix=run.matrix))}
        links = word_baselines.lexicon("small", run.relations).nnz // 2
        parts.append(summarise(seeds(run), against, GENERAL + BY_LINK).assign(links=links))
    record(name, parts, folder)


def gamma(folder: Path) -> None:
    _against_emf("gamma", plan.gamma_curve(), folder)


def relations(folder: Path) -> None:
    _against_emf("relations", plan.relations(), folder)


def kbemf_loss(folder: Path) -> None:
    counts, S = texts.counts("small"), word_baselines.lexicon("small")
    curves = {g: kbemf_curves.loss_curve(KbEMF(dim=SCALE.dim, gamma=g), counts, S) for g in (0, 1)}
    notes = {"texts": texts.notes("small"), "scale": SCALE.now(), "seeds": [0]}
    save("kbemf_loss", pd.concat(curves, names=["gamma"]).reset_index(), notes, folder)

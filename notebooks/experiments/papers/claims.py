"""Each claim of the papers as quantities that should lie above or below a bound."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.papers import identities, perplexity, plan
from experiments.papers.compare import scores, train
from experiments.papers.plan import seeds
from experiments.papers.runs import LANDMARKS, Run, outcomes, single_vectors
from research import bootstrap
from research.datasets import texts, word_benchmarks
from research.records import save
from research.settings import SCALE, SEEDS

POINTS = 2.0  # what a single seed's benchmark score must clear its bound by
PROBLEMS = range(10)
PAPER_DIM = 200
SIMILARITY = ("SimLex", "WS353", "MEN")
Parts = Iterator[dict]


def part(
    claim: str,
    quantity: str,
    paper: str,
    found: np.ndarray | list[float],
    *,
    above: float = 0,
    below: float | None = None,
    margin: float = POINTS,
    loss_trained: float = np.nan,
) -> dict:
    """`found` has a row of replicates for each run, or, with no test items, one value for each.

    For a level of the training loss, `loss_trained` is the share of the full training that was run.
    """
    found = np.asarray(found, float)
    runs = found if found.ndim == 1 else found[:, 0]
    if found.ndim == 1:
        ours, low, high = runs.mean(), runs.min(), runs.max()
    else:
        ours, low, high = bootstrap.interval(found.mean(axis=0))
    return {
        "claim": claim, "quantity": quantity, "paper": paper,
        "side": "above" if below is None else "below", "bound": above if below is None else below,
        "ours": ours, "low": low, "high": high,
        "runs": len(runs), "least_run": runs.min(), "greatest_run": runs.max(),
        "margin": margin, "interval": "range" if found.ndim == 1 else "bootstrap",
        "loss_trained": loss_trained,
    }  # fmt: skip


def gain(run: Run, other: Run, *benchmarks: str) -> np.ndarray:
    """Seed by seed. A run with one seed is set against the mean of the other's."""
    own, theirs = scores(seeds(run), *benchmarks), scores(seeds(other), *benchmarks)
    return own - (theirs if len(theirs) == len(own) else theirs.mean(axis=0))


def contest(run: Run, other: Run, *benchmarks: str) -> np.ndarray:
    """The gain between two trainings, which has only as many seeds as the one with fewer."""
    found = gain(run, other, *benchmarks)
    return found if len(seeds(other)) > 1 else found.mean(axis=0, keepdims=True)


def mathematics() -> Parts:
    errors = [identities.trace_error(seed) for seed in PROBLEMS]
    yield part("K1", "relative error", "0", errors, below=1e-6)
    errors = [identities.skip_gram_error(seed) for seed in PROBLEMS]
    yield part("K2", "relative error", "0", errors, below=1e-6)
    alone, together = zip(*map(identities.least_curvatures, PROBLEMS))
    yield part("K3", "least curvature in W or C alone", "≥ 0", alone, above=-1e-9)
    yield part("K3", "least curvature in both", "< 0", together, below=0)
    changes = [identities.last_change(seed) for seed in PROBLEMS]
    yield part("K3", "relative fall of O in the last round", "→ 0", changes, below=1e-3)


def single_vectors_claims() -> Parts:
    small, usual, large = (plan.kbemf(gamma) for gamma in (plan.GAMMAS[1], 1.0, plan.GAMMAS[-1]))
    found = contest(usual, small, "SimLex")
    yield part("K4", f"SimLex, γ = 1 minus γ = {small.gamma:g}", "> 0", found)
    found = contest(usual, large, "WS353", "MEN", "analogies")
    yield part("K4", f"WS353, MEN and analogies, γ = 1 minus γ = {large.gamma:g}", "> 0", found)
    found = contest(plan.kbemf(), Run(base="skip-gram"), "analogies")
    yield part("K5", "analogies, EMF minus skip-gram", "+1.45", found, above=-2)
    found = contest(plan.kbemf(), Run(base="SVD"), "analogies")
    yield part("K5", "analogies, EMF minus SVD", "+21.13", found, above=10)
    rivals = {"EMF": plan.kbemf(), "skip-gram": Run(base="skip-gram")}
    rivals["retrofitted EMF"] = plan.kbemf(model="retrofitted")
    for task, tests in {"analogies": ["analogies"], "similarity": SIMILARITY}.items():
        for name, rival in rivals.items():
            yield part("K6", f"{task}, KbEMF minus {name}", "> 0", contest(usual, rival, *tests))


def apple() -> Parts:
    """Each base of the tables counts as one run."""
    nearer, between = [], []
    for vectors in map(single_vectors, plan.table_bases()):
        computing, fruit = (np.mean([vectors[w] for w in ws], axis=0) for ws in LANDMARKS.values())
        nearer.append(vectors["apple"] @ (computing - fruit))
        between.append((vectors["apple"] - computing) @ fruit)
    yield part("H1", "apple's cosine with computers minus that with fruit", "> 0", nearer)
    yield part("H1", "apple's cosine with fruit minus the computer words'", "> 0", between)
    ends = [outcomes(plan.trained(base))["apple"] for base in plan.table_bases()]
    lean = np.sort([cosines[:, 1] - cosines[:, 0] for cosines in ends], axis=1)
    yield part("H2", "lean to fruit, of the sense that leans most", "> 0", lean[:, -1])
    yield part("H2", "lean to fruit, of the next sense", "< 0", lean[:, -2], below=0)


def tables() -> Parts:
    def mean_gain(first: object, second: object, bases: list[Run], *tests: str) -> np.ndarray:
        return np.mean([gain(first(base), second(base), *tests) for base in bases], axis=0)

    every, trained, untrained = plan.table_bases(), plan.trained, plan.untrained
    for kind in ("semantic", "syntactic"):
        found = mean_gain(untrained, plan.base_of, every, kind)
        yield part("H3", f"{kind}, Ran-MWE minus base", "< 0", found, below=0)
    for kind, paper in {"semantic": "+1.92", "syntactic": "+1.31"}.items():
        found = mean_gain(trained, untrained, every, kind)
        yield part("H4", f"{kind}, MWE minus Ran-MWE", paper, found)
    for kind, paper in {"semantic": "+0.97", "syntactic": "+0.06"}.items():
        found = mean_gain(trained, plan.base_of, every, kind)
        yield part("H5", f"{kind}, MWE minus base", paper, found)
    for name, paper in zip(plan.PAPER_BASES, ("+3.63", "+0.94", "+0.86")):
        own = [base for base in every if base.base == name]
        found = mean_gain(trained, plan.base_of, own, *word_benchmarks.PAPER_PAIR_SETS)
        yield part("H9", f"five similarity sets, MWE minus {name}", paper, found)

    def best(runs: list[Run], test: str) -> np.ndarray:
        return np.max([scores(seeds(run), test).mean(axis=0) for run in runs], axis=0)

    found = [
        best([*map(trained, every)], t) - best(every, t) for t in word_benchmarks.PAPER_PAIR_SETS
    ]
    yield part("H9", "the best MWE minus the best base", "+2.11", [np.mean(found, axis=0)])


def slower(run: Run, other: Run) -> list[float]:
    """The ratio of processor times, for each seed that both have."""
    both = zip(seeds(run), seeds(other))
    return [outcomes(a)["cpu_seconds"] / outcomes(b)["cpu_seconds"] for a, b in both]


def extra_gain(run: Run, other: Run) -> np.ndarray:
    """How much more `run` gains over its own base than `other` does over its base."""
    of_bases = gain(plan.base_of(run), plan.base_of(other), "analogies")
    return contest(run, other, "analogies") - of_bases


def figure_6() -> Parts:
    def points(setting: str) -> list[Run]:
        return [replace(plan.reference(), **{setting: value}) for value in plan.sweeps()[setting]]

    ratio = {"above": 1, "margin": 0.1}
    _, few, *_, many = points("n_senses")
    a, b = (f"{run.n_senses} senses" for run in (many, few))
    yield part("H6", f"analogies, {a} minus {b}", "> 0", contest(many, few, "analogies"))
    yield part("H6", f"time, {a} divided by {b}", "> 1", slower(many, few), **ratio)

    narrow, middle, wide = points("window")
    a, b, c = (f"window {run.window}" for run in (narrow, middle, wide))
    yield part("H7", f"gain, {a} minus {b}", "> 0", extra_gain(narrow, middle))
    yield part("H7", f"gain, {c} minus {b}", "> 0", extra_gain(wide, middle))
    yield part("H7", f"time, {a} divided by {c}", "> 1", slower(narrow, wide), **ratio)
    left = [
        [outcomes(each)["curve"][-1, -1] / np.log(each.window) for each in runs]
        for runs in zip(seeds(narrow), seeds(wide))
    ]
    found = np.divide(*np.transpose(left))
    yield part("H7", f"loss as a share of chance, {a} divided by {c}", "> 1", found, **ratio)

    dims = points("dim")
    least, middle, most = dims[0], dims[len(dims) // 2], dims[-1]
    a, b, c = (f"d = {run.dim}" for run in (least, middle, most))
    yield part("H8", f"analogies, {b} minus {a}", "> 0", contest(middle, least, "analogies"))
    # The paper's own choice may be its peak, so a sweep that ends there cannot show the fall.
    found = contest(middle, most, "analogies") if most.dim > PAPER_DIM else [np.nan]
    yield part("H8", f"analogies, the middle d minus one above {PAPER_DIM}", "> 0", found)
    yield part("H8", f"gain, {c} minus {a}", "> 0", extra_gain(most, least))
    yield part("H8", f"time, {c} divided by {a}", "> 1", slower(most, least), **ratio)


def treebank() -> Parts:
    """The paper gets its better reading, and the baselines their fitted scale."""
    models = [perplexity.model_losses(reading)["real"] for reading in perplexity.READINGS]
    rivals = [perplexity.baseline_losses(*way, True)["real"] for way in perplexity.BASELINES]
    model, rival = (perplexity.replicates(min(each, key=np.mean)) for each in (models, rivals))
    share = perplexity.tokens_for("real") / perplexity.tokens_for("real", SCALE.options["full"])
    quantity = "perplexity, in the better variant"
    yield part("H10", quantity, "1.01–1.10", [model], below=1.1, margin=0.1, loss_trained=share)
    quantity = "perplexity, the best baseline's divided by that"
    yield part("H10", quantity, "≫ 1", [rival / model], above=2, margin=0.2, loss_trained=share)


def ablations() -> Parts:
    usual = plan.reference()
    found = contest(usual, replace(usual, residual=True), "analogies")
    yield part("H11", "analogies, without residuals minus with", "> 0", found)
    for other in sorted(set(plan.ABLATIONS["dropped"]) - {usual.dropped}):
        found = contest(usual, replace(usual, dropped=other), "analogies")
        yield part("H12", f"analogies, keeping 0.75 minus keeping {1 - other:g}", "> 0", found)


def record(name: str, groups: list[Parts], used: list[str], folder: Path) -> None:
    parts = sorted(chain(*groups), key=lambda found: int(found["claim"][1:]))
    notes = {"texts": texts.notes(*used), "scale": SCALE.now(), "seeds": SEEDS}
    save(f"scorecard_{name}", pd.DataFrame(parts), notes, folder)


def kbemf(folder: Path) -> None:
    record("kbemf", [mathematics(), single_vectors_claims()], ["small"], folder)


def hagcnm(folder: Path) -> None:
    needed = [*map(plan.trained, plan.table_bases()), *plan.varied(plan.sweeps() | plan.ABLATIONS)]
    train(run for each in needed for run in seeds(each))
    groups = [apple(), tables(), figure_6(), treebank(), ablations()]
    record("hagcnm", groups, list(texts.DESCRIPTIONS), folder)

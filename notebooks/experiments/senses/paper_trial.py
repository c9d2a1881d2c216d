"""HAGCNM as reconstructed: to convergence, under every other reading, and on control texts."""

from pathlib import Path

import numpy as np
import pandas as pd

from lexsense import PaperSenses, Reading
from research import fitting
from research.datasets import coarsewsd, scrambled, scws
from research.records import run_grid
from research.settings import SCALE

READINGS: dict[str, dict] = {
    "as reconstructed": {},
    "context attention without softmax": {"reading": Reading(context_softmax=False)},
    "target hidden": {"reading": Reading(hide_target=True)},
    "target hidden, no softmax": {"reading": Reading(hide_target=True, context_softmax=False)},
    "raw sense weights": {"reading": Reading(sense_softmax=False)},
    "no attention to own senses": {"reading": Reading(own_senses=False)},
    "context kernel of width 1": {"reading": Reading(context_kernel=1)},
    "repeats are wrong answers": {"reading": Reading(mask_repeats=False)},
    "0.75 is dropped": {"reading": Reading(dropout=0.75)},
    "offsets start at 0.1": {"reading": Reading(offset_scale=0.1)},
    "clipping by value": {"clip_by_value": True},
    "batches of 16": {"batch_size": 16},
    "windows overlap by half": {"stride": 10},
}
RUNS = READINGS | {"untrained": {"tokens": 0}, "converged": {"patience": 3}}


def fit(run: str, seed: int, text: str = "real") -> PaperSenses:
    """The twelve words are the focus, so that even a short run sees every use of them."""
    corpus, vectors = coarsewsd.corpus(), coarsewsd.base_vectors()
    focus = list(coarsewsd.read("train")) if text == "real" else []
    tokens = SCALE.converged_tokens if run == "converged" else SCALE.trial_tokens
    settings = {"tokens": tokens, "min_count": None, **RUNS[run]}
    estimator = PaperSenses(focus=focus, one_stream=True, random_state=seed, **settings)
    return fitting.fit_senses(estimator, scrambled.rewrite(corpus, vectors, text, tokens), vectors)


def measure_reading(run: str, seed: int) -> pd.DataFrame:
    fitted = fit(run, seed)
    model = fitted.model_
    scores = coarsewsd.score(model, "train").set_index("word")
    return pd.DataFrame([{
        "tokens": fitted.history_[-1]["tokens"],
        "perplexity": np.exp(fitted.history_[-1]["held_out"]),
        **scores.mean(),
        "largest_share": np.mean([model.shares(word).max() for word in scores.index]),
    }])  # fmt: skip


def measure_control(run: str, trained_on: str) -> pd.DataFrame:
    fitted = fit(run, 0, trained_on)
    real = fit(run, 0)  # its held-out windows are English
    return pd.DataFrame([scrambled.perplexities(fitted.model_, real.held_out_)])


def measure_curve(run: str) -> pd.DataFrame:
    return pd.DataFrame(fit(run, 0).history_)


def measure_test(run: str, seed: int) -> pd.DataFrame:
    model = fit(run, seed).model_
    return coarsewsd.score(model, "test").assign(**scws.score(model))


def main(folder: Path) -> None:
    notes = coarsewsd.notes(tokens=SCALE.trial_tokens, split="train")
    grid = [{"run": run, "seed": 0} for run in RUNS]
    grid[1:1] = [{"run": "as reconstructed", "seed": seed} for seed in (1, 2)]
    run_grid("paper_readings", measure_reading, grid, notes, folder)
    run_grid("paper_convergence", measure_curve, [{"run": "converged"}], notes, folder)
    runs = list(READINGS)[:4]
    grid = [{"run": run, "trained_on": "real"} for run in [*runs, "untrained", "converged"]]
    grid += [{"run": run, "trained_on": text} for run in runs[:2] for text in scrambled.TEXTS[1:]]
    run_grid("paper_controls", measure_control, grid, notes, folder)
    grid = [{"run": run, "seed": s} for run in ("untrained", "as reconstructed") for s in range(3)]
    grid.append({"run": "converged", "seed": 0})
    run_grid("paper_test", measure_test, grid, notes | {"split": "test"}, folder)

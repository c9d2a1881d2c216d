"""Tables from the long runs on Wikipedia, whose numbers are kept in figures/data."""

from pathlib import Path

import numpy as np
import pandas as pd

from research.methods.ablation import OUR_RUNGS, PAPER_RUNGS, PARTS
from research.records import DATA, load

MEASURES = {"accuracy": "accuracy", "macro_f1": "macro-F1", "ari": "ARI"}
DIGITS = {"accuracy": 1, "macro-F1": 1, "ARI": 2}


def convergence(folder: Path = DATA) -> pd.DataFrame:
    table = load("paper_convergence", folder).query("tokens > 0")
    losses = {"training windows": table["training"], "held-out windows": table["held_out"]}
    millions = pd.Index(table["tokens"] / 1e6, name="millions of tokens")
    return np.exp(pd.DataFrame(losses)).set_axis(millions)


def readings() -> pd.DataFrame:
    table = load("paper_readings").set_index("run")
    return pd.DataFrame(
        {
            "millions of tokens": (table["tokens"] / 1e6).round(1),
            "perplexity": table["perplexity"].round(1),
            "accuracy": table["accuracy"].round(1),
            "ARI": table["ari"].round(2) + 0,
            "largest share (%)": (100 * table["largest_share"]).round().astype(int),
        }
    )


def controls() -> pd.DataFrame:
    table = load("paper_controls").set_index(["run", "trained_on"]).round(1)
    return table.rename_axis(index=["reading", "trained on"], columns="perplexity on")


def ladder_by_seed(folder: Path = DATA) -> pd.DataFrame:
    first = load("paper_readings", folder).query("run == 'as reconstructed'")
    table = pd.concat([first.assign(rung=next(iter(PAPER_RUNGS))), load("ladder", folder)])
    return table.set_index("rung").loc[[*PAPER_RUNGS, *OUR_RUNGS]].reset_index()


def ladder() -> pd.DataFrame:
    means = ladder_by_seed().groupby("rung")[["accuracy", "ari"]].mean()
    return means.rename(columns=MEASURES).round(DIGITS)


def removals() -> pd.DataFrame:
    table = load("ladder").set_index(["rung", "seed"]).sort_index()[["accuracy", "ari"]]
    rungs = {part: f"without: {part}" for part in PARTS[:-1]} | {PARTS[-1]: PARTS[-2]}
    changes = {part: table.loc[rung] - table.loc[PARTS[-1]] for part, rung in rungs.items()}
    rows = [(c["accuracy"].mean(), c["ari"].mean(), (c["ari"] < 0).sum()) for c in changes.values()]
    columns = ["accuracy", "ARI", "seeds with a lower ARI"]
    result = pd.DataFrame(rows, pd.Index(changes, name="without"), columns)
    return result.round({"accuracy": 1, "ARI": 3})


def _test_runs() -> pd.DataFrame:
    names = {
        "commonest sense": "commonest sense",
        "untrained": "the paper's model, untrained",
        "as reconstructed": "the paper's model, 1.5M tokens",
        "converged": "the paper's model, converged",
        "ours, untrained": "ours, untrained",
        "k-means on contexts": "k-means on contexts",
        "ours": "ours",
        "ours, focused": "ours, focused",
        "bert": "k-means on DistilBERT",
    }
    paper = load("paper_test").rename(columns={"run": "method"})
    table = pd.concat([paper, load("senses_test"), load("bert_test").assign(method="bert")])
    table = table.set_index("method").loc[list(names)].rename(index=names, columns=MEASURES)
    return table.reset_index()


def test_scores() -> pd.DataFrame:
    seeds = _test_runs().groupby(["method", "seed"], sort=False)[list(DIGITS)].mean()

    def summary(values: pd.Series, digits: int) -> str:
        spread = f" ± {values.std():.{digits}f}" if len(values) > 1 else " (one seed)"
        return f"{values.mean():z.{digits}f}{spread}"

    groups = seeds.groupby("method", sort=False)
    return pd.DataFrame({name: groups[name].agg(summary, n) for name, n in DIGITS.items()})


def test_by_word() -> pd.DataFrame:
    means = _test_runs().groupby(["method", "word"])[list(DIGITS)].mean().round(DIGITS) + 0
    shown = ("k-means on contexts", "ours", "k-means on DistilBERT")
    return pd.concat({method: means.loc[method] for method in shown}, axis=1)


def bert_verdict() -> str:
    means = _test_runs().groupby("method")[[*DIGITS, "cpu_seconds"]].mean()
    bert, ours = means.loc["k-means on DistilBERT"], means.loc["ours"]
    return f"""DistilBERT reaches {bert["accuracy"]:.1f}% against our {ours["accuracy"]:.1f}%, and
    an ARI of {bert["ARI"]:.2f} against our {ours["ARI"]:.2f}. It took {bert["cpu_seconds"]:,.0f}
    processor seconds to read the benchmark's sentences, where our model took
    {ours["cpu_seconds"]:.1f}; and it was first trained on billions of words."""


def scws() -> pd.DataFrame:
    names = {
        "scws_base": "its base vectors",
        "scws_without": "senses, no context",
        "scws_with_context": "senses in context",
    }
    runs = _test_runs().dropna(subset=list(names))
    table = runs.groupby("method", sort=False)[list(names)].mean().rename(columns=names)
    title = f"Spearman's ρ × 100, {runs['scws_covered'].mean():.0%} covered"
    return table.round(1).rename_axis(columns=title)


def neighbours() -> pd.DataFrame:
    return load("sense_neighbours").set_index(["word", "seed", "sense"]).sort_index()


def seed_agreement() -> pd.Series:
    return load("seed_agreement").set_index("word")["between_seeds"]

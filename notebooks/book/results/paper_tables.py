"""The recorded repeats of the papers' experiments, laid out for reading."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from book.plots import COLOURS, fixed_panels
from research import verdicts
from research.records import DATA, load, load_runs, read_notes

COLUMNS = {
    ("base", False): "base",
    ("paper", False): "paper's Ran-MWE",
    ("paper", True): "paper's MWE",
    ("ours", False): "our Ran-MWE",
    ("ours", True): "our MWE",
}


def with_interval(rows: pd.DataFrame, column: str) -> pd.Series:
    ends = rows[[column, f"{column}_low", f"{column}_high"]].to_numpy()
    return pd.Series(["{:+z.1f} ({:+z.1f}, {:+z.1f})".format(*row) for row in ends], rows.index)


def _by_benchmark(table: pd.DataFrame, rows: list[str], values: pd.Series | str) -> pd.DataFrame:
    label = table["benchmark"] + table["covered"].map(" ({:.0%})".format)
    cells = table.assign(label=label, cell=table[values] if isinstance(values, str) else values)
    laid_out = cells.pivot_table("cell", rows, "label", aggfunc="first", sort=False)
    return laid_out.rename_axis(columns="test (covered)").round(1)


def sizes() -> pd.DataFrame:
    texts = pd.DataFrame(read_notes("scorecard_hagcnm")["texts"]).T
    return texts.assign(**{c: texts[c].map("{:,}".format) for c in ("tokens", "words")}).drop(
        columns="sha256"
    )


def baselines(matrix: str = "W") -> pd.DataFrame:
    table = load_runs("baselines").query("matrix == @matrix and benchmark != 'WS353'")
    return _by_benchmark(table, ["method", "seeds"], "score")


def lexicon_gains(matrix: str = "W") -> pd.DataFrame:
    table = load_runs("gamma").query("matrix == @matrix and (gamma == 1 or model != 'base')")
    table = table.assign(method=table["model"].replace({"base": "KbEMF, γ = 1"}))
    return _by_benchmark(table, ["method"], with_interval(table, "over_emf")).T


def sense_runs(folder: Path = DATA) -> pd.DataFrame:
    table = load_runs("senses", folder)
    columns = [COLUMNS[key] for key in zip(table["model"], table["tokens"] > 0)]
    return table.assign(entry=table["base"] + ", " + table["text"], column=columns)


def sense_table(text: str, best_sense: bool = False) -> pd.DataFrame:
    """A row for each base and test, and a column for each model, as in the paper's tables."""
    table = sense_runs().query("text == @text")
    table = table[table["benchmark"].str.endswith("best sense") == best_sense]
    test = table["benchmark"] + table["covered"].map(" ({:.0%} covered)".format)
    trained_on = (table["tokens"] / 1e6).map(", {:.0f}M tokens".format)
    column = table["column"] + trained_on.where(table["tokens"] > 0, "")
    cells = table.assign(test=test, column=column)
    laid_out = cells.pivot_table("score", ["base", "test"], "column", sort=False)
    return laid_out.rename_axis(columns=None).round(1)


def sense_gains() -> pd.DataFrame:
    """The mean gain over the base, across the table's entries."""
    table = sense_runs().query("model != 'base' and not benchmark.str.endswith('best sense')")
    means = table.pivot_table("over_base", "column", "benchmark", sort=False).round(1) + 0
    return means.rename_axis(index=None, columns="mean gain over the base")


def sweep(setting: str, folder: Path = DATA, benchmark: str = "analogies") -> pd.DataFrame:
    """The runs that differ from the reference in this setting alone."""
    table = load_runs("sweeps", folder).query("benchmark == @benchmark")
    others = [name for name in ("n_senses", "window", "dim") if name != setting]
    usual = table[others].mode().iloc[0]
    return table[(table[others] == usual).all(axis=1)].sort_values(setting)


def one_sense() -> pd.DataFrame:
    tests = ("semantic", "syntactic", "WS353-Sim", "WS353-Rel", "MC", "RG", "RW")
    table = pd.concat([sweep("n_senses", benchmark=name) for name in tests], ignore_index=True)
    table = table.query("n_senses in (1, 4)")
    gains = _by_benchmark(table, ["n_senses"], with_interval(table, "over_base"))
    return gains.rename(index="gain over the base, n = {}".format).rename_axis(None).T


def ablation_names(table: pd.DataFrame) -> pd.Series:
    """Missing for the paper's own settings."""
    kept = (1 - table["dropped"]).map("dropout keeps {:g}".format).where(table["dropped"] != 0.25)
    return kept.mask(table["residual"], "residual connections")


def ablations() -> pd.DataFrame:
    table = load_runs("ablations").query("benchmark == 'analogies'")
    return pd.DataFrame({
        "accuracy": table["score"].round(1),
        "gain over the paper's settings": with_interval(table, "over_reference"),
        "seeds": table["seeds"],
        "their range": table["seed_range"].round(1),
        "perplexity": table["perplexity"].round(2),
    }).set_axis(ablation_names(table).fillna("the paper's settings").tolist())  # fmt: skip


def perplexity_rows(folder: Path = DATA) -> pd.DataFrame:
    table = load("perplexity", folder)
    size = (table["tokens"] / 1e6).map("; {:g}M tokens of ".format) + table["trained_on"] + " text"
    name = table["model"] + ", " + table["way"]
    return table.assign(row=name + size.where(table["tokens"].notna(), ""))


def perplexities() -> pd.DataFrame:
    table = perplexity_rows().pivot_table("perplexity", "row", "tested_on", sort=False)
    return table.rename_axis(index=None, columns="tested on").round(2)


def _number(value: float) -> str:
    if np.isnan(value):
        return "not run"
    return f"{value:.0e}" if 0 < abs(value) < 0.005 else f"{value:.2f}"


def scorecard(folder: Path = DATA) -> pd.DataFrame:
    """A row for each claim, with the part that decides it, or else its first."""
    parts, rows = scorecard_parts(folder=folder), {}
    for claim, verdict in verdicts.verdicts(verdicts.recorded(folder)).items():
        own = parts.loc[[claim]]
        deciding = own[own["verdict"] == verdict].reset_index().iloc[0]
        shown = deciding[["quantity", "the paper", "ours (interval)", "verdict"]]
        rows[claim] = {"claim": verdicts.CLAIMS[claim], **shown}
    return pd.DataFrame.from_dict(rows, orient="index")


def scorecard_parts(*claims: str, folder: Path = DATA) -> pd.DataFrame:
    parts = verdicts.recorded(folder)
    parts = parts[parts["claim"].isin(claims)] if claims else parts
    ours, low, high = (parts[column].map(_number) for column in ("ours", "low", "high"))
    has_interval = (parts["runs"] > 1) | (parts["interval"] == "bootstrap")
    return pd.DataFrame({
        "claim": parts["claim"],
        "quantity": parts["quantity"],
        "the paper": parts["paper"],
        "must be": parts["side"] + parts["bound"].map(" {:g}".format),
        "ours (interval)": ours + (" (" + low + ", " + high + ")").where(has_interval, ""),
        "runs": parts["runs"],
        "verdict": parts.apply(verdicts.judge_part, axis=1),
    }).set_index(["claim", "quantity"])  # fmt: skip


def evidence(claim: str, margin: float) -> Figure:
    """Each part of a claim beside its bound, judged with the rule's margins times `margin`."""
    parts = verdicts.recorded().query("claim == @claim")
    parts = parts.assign(margin=parts["margin"] * margin).reset_index()
    figure, (axes,) = fixed_panels(1, 8.5, 3.6, left=0.02, bottom=0.02)
    colours = dict(zip((verdicts.HOLDS, verdicts.FAILS, verdicts.UNSURE), COLOURS[:2] + ("0.4",)))
    for at, part in parts.iterrows():
        verdict, spare = verdicts.judge_part(part), part["margin"] * (part["runs"] == 1)
        ends = (
            part[["low", "high", "least_run", "greatest_run", "ours"]].astype(float) - part["bound"]
        )
        unit = max(spare, ends.abs().max(), 1e-9) * (1 if part["side"] == "above" else -1)
        axes.barh(at, 2 * spare / unit, 0.25, -spare / unit, color="0.88")
        axes.plot([ends.min() / unit, ends.max() / unit], [at, at], color=colours[verdict])
        axes.plot([ends["ours"] / unit], [at], "o", color=colours[verdict])
        axes.plot([0, 0], [at - 0.18, at + 0.18], color="black")
        text = f"{part['quantity']}: {_number(part['ours'])}; {verdict}"
        axes.text(-1, at - 0.25, text, color=colours[verdict])
    axes.set(xlim=(-1.05, 1.05), ylim=(3.4, -0.7), title=f"{claim}: {verdicts.judge_claim(parts)}")
    axes.axis("off")
    return figure

"""The tables of docs/performance.md, from the saved timings."""

import numpy as np
import pandas as pd

from lexsense import KbEMF
from lexsense.text.cooccurrence import CHUNK_TOKENS
from research.records import load, read_notes
from research.settings import ROOT

PAGE = ROOT / "docs" / "performance.md"
SCORES = ["WS353", "SimLex", "MEN", "RW", "analogies"]
FULL_WIKIPEDIA = 2e9  # tokens, roughly, in 2015


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.astype(str).to_numpy()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def judged(targets: list[tuple[str, float, str, float]]) -> str:
    """A table from each measure's name and value, and the sign and bound of any target."""
    rows = []
    for name, value, sign, bound in targets:
        met = value >= bound if sign == "≥" else value <= bound
        target = f"{sign} {bound}: {'met' if met else '**missed**'}" if sign else ""
        rows.append((name, f"{value:.2f}", target))
    return markdown(pd.DataFrame(rows, columns=["Measure", "Value", "Target"]))


def rewrite(experiment: str, text: str) -> None:
    """The part of the page that this experiment writes."""
    start, end = (f"<!-- {experiment} {does} here -->" for does in ("writes from", "stops"))
    before, rest = PAGE.read_text("utf-8").split(start)
    PAGE.write_text(f"{before}{start}\n\n{text}\n\n{end}{rest.split(end)[1]}", "utf-8")


def targets() -> str:
    race = load("speed_race").set_index(["method", "rounds", "matrix"]).sort_index()
    ours, gensim = race.loc["lexsense", KbEMF.sweeps], race.loc["skip-gram", 5]
    fits = load("speed_lexicon").groupby("fit")[["seconds", "mean"]].median()
    commands = load("speed_commands").groupby("command")["seconds"].median()
    rates = load("speed_paper").groupby("network")["tokens_per_second"].median()
    memory, baseline = load("speed_scale")["peak_gb"], gensim["seconds"].iloc[0]
    plain, cold, warm = (fits["seconds"][name] for name in ("plain", "cold", "warm"))
    gaps = ours["mean"] - gensim["mean"]
    swept = race.loc["lexsense"].xs("W+C", level="matrix")
    fewest = swept.index[swept["mean"] >= gensim["mean"].max()].min()  # NaN if none matches
    quickest = baseline / swept["seconds"].get(fewest, np.nan)
    rows = [
        ("gensim's time ÷ `train`'s, with all defaults", baseline / commands["train"], "≥", 12),
        ("The same for `train --gamma 0`", baseline / ours["seconds"].iloc[0], "≥", 6),
        (f"The same with {fewest} sweeps, the fewest to match gensim's mean", quickest, "≥", 20),
        ("Mean score, ours − gensim's, both as `W + C`", gaps["W+C"], "≥", -1),
        ("Mean score, ours − gensim's, both as `W`", gaps["W"], "≥", -1),
        ("KbEMF with WordNet ÷ KbEMF without", cold / plain, "≤", 1.1),
        ("Warm start at a new γ ÷ full fit", warm / cold, "≤", 0.333),
        ("Mean score, warm start − full fit", fits["mean"]["warm"] - fits["mean"]["cold"], "", 0),
        ("`lexsense --help`, seconds", commands["help"], "≤", 0.5),
        ("`lexsense senses`'s time ÷ gensim's", commands["senses"] / baseline, "≤", 0.3),
        ("The paper's model, tuned ÷ plain speed", rates["FastHAGCNM"] / rates["HAGCNM"], "", 0),
        ("Peak GB, part AA", memory[1], "≤", 2),
        ("Peak GB, four parts", memory[2], "≤", 6),
    ]
    return judged(rows)


def race_table() -> str:
    race = load("speed_race").sort_values(["method", "rounds"], ascending=[False, True])
    rows = race.query("matrix == 'W+C'").round(1)[["method", "rounds", "seconds", *SCORES, "mean"]]
    rows["mean for `W`"] = race.query("matrix == 'W'")["mean"].round(1).to_numpy()
    covered = ", ".join(f"{name} {race[f'{name}_covered'].min():.0%}" for name in SCORES)
    table = markdown(rows.rename(columns={"rounds": "sweeps or epochs"}))
    return (
        f"{table}\n\nScores are for centred `W + C`, but for the last column. Covered: {covered}."
    )


def scale() -> str:
    table = load("speed_scale")
    shown = pd.DataFrame({
        "million tokens": table["tokens"] / 1e6, "words": table["words"],
        "million cells": table["cells"] / 1e6, "seconds": table["seconds"],
        "of which reading": table["read"], "counting": table["count"], "peak GB": table["peak_gb"],
    })  # fmt: skip
    last, growth = table.iloc[-1], np.log(table.iloc[-1] / table.iloc[-2])
    power = growth["cells"] / growth["tokens"]
    more_tokens = FULL_WIKIPEDIA / last["tokens"]
    more_cells, text_seconds = more_tokens**power, last["read"] + last["count"]
    minutes = (text_seconds * more_tokens + (last["seconds"] - text_seconds) * more_cells) / 60
    return (
        f"{markdown(shown.round(1))}\n\nBetween the last two rows, cells grow as tokens to the "
        f"power {power:.2f}. **On paper**, {FULL_WIKIPEDIA / 1e9:.0f} billion tokens would then "
        f"make {last['cells'] * more_cells / 1e9:.1f} billion cells, and take about "
        f"{last['peak_gb'] * more_cells:.0f} GB and {minutes:.0f} minutes, if reading and counting "
        f"follow tokens and the rest follows cells. Counting would be slower than that: it merges "
        f"its matrix once for every {CHUNK_TOKENS / 1e6:.0f} million tokens kept."
    )


def main() -> None:
    notes = read_notes("speed_race")
    versions = ", ".join(f"{name} {version}" for name, version in notes["versions"].items())
    sections = [
        f"Hardware: {notes['hardware']}. Software: {versions}.",
        targets(),
        "### Quality against time\n\n![Mean score against seconds](../figures/speed.png)",
        race_table(),
        f"### Scale\n\n{scale()}",
    ]
    rewrite("speed", "\n\n".join(sections))


if __name__ == "__main__":
    main()

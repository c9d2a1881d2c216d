"""The recorded results of the two closing chapters, laid out for reading."""

from pathlib import Path

import pandas as pd

from book.results.paper_tables import with_interval
from research.records import DATA, load

MEASURES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "ari": "ARI × 100",
    "scws": "SCWS",
    "scws_odd": "SCWS, odd items",
    "senses": "senses a word",
}


def _laid_out(table: pd.DataFrame, cells: pd.Series, rows: object, columns: object) -> pd.DataFrame:
    found = table.assign(cell=cells).pivot_table("cell", rows, columns, "first", sort=False)
    return found.rename_axis(columns=None)


def constraint_scores(*, removals: bool = False) -> pd.DataFrame:
    """Each cell is the score on all items, and then on the odd-numbered ones."""
    table = load("constraint")
    is_removal = table["method"].str.startswith("ours without")
    table = table[(is_removal == removals) | (table["method"] == "ours")]
    whole, odd = (table[table["part"] == part].reset_index() for part in ("all", "odd"))
    cells = whole["score"].map("{:.1f}".format) + odd["score"].map(" / {:.1f}".format)
    test = whole["benchmark"] + whole["covered"].map(" ({:.0%})".format)
    return _laid_out(whole.assign(test=test), cells, "method", "test")


def constraint_gains(part: str) -> pd.DataFrame:
    table = load("constraint").query("method == 'ours' and part == @part").set_index("benchmark")
    rivals = {"over no lexicon": "over_none", "over smoothing": "over_smoothing"}
    return pd.DataFrame({name: with_interval(table, column) for name, column in rivals.items()})


def named_runs(folder: Path = DATA) -> pd.DataFrame:
    table = load("named", folder)
    numbers = table.columns.str.startswith(("score", "seed_range", "over"))
    table.loc[table["measure"] == "ari", numbers] *= 100
    methods = {
        "senses alone": "sense mixture",
        "merged, no WordNet": "merging, no WordNet",
        "named": "named senses",
    }
    table = table.replace({"method": methods, "base": {"skip-gram's loss": "EMF"}})
    return table.assign(metric=table["measure"].map(MEASURES))


def named_scores(column: str = "score") -> pd.DataFrame:
    table = named_runs()
    return _laid_out(table, table[column], ["base", "method"], "metric")


def named_gains() -> pd.DataFrame:
    table = named_runs().query("method != 'sense mixture' and metric != 'senses a word'")
    return _laid_out(table, with_interval(table, "over_alone"), ["base", "method"], "metric")


def named_labels(*words: str) -> pd.DataFrame:
    table = load("named_labels").query("word in @words").fillna("").round(2)
    return table.set_index(["word", "sense"])


def classification() -> pd.DataFrame:
    table = load("classification").set_index(["task", "features"])
    gains = with_interval(table, "over_single")
    return pd.DataFrame({"accuracy": table["accuracy"].round(1), "minus single vectors": gains})

"""`lexsense uses` and `compare` on the UN speeches, against the first release's `train`."""

import tarfile
import tempfile
from pathlib import Path

import pandas as pd
import pyarrow.csv

from experiments.timing.commits import RELEASE, unpacked
from experiments.timing.speed import THREADS, hardware, run
from experiments.timing.speed_report import judged, rewrite
from lexsense import Corpus, LexsenseError
from research.datasets import un_debates
from research.datasets.corpora import data_file
from research.records import DATA, load, read_notes, save

SKIPPED, WORDS = 100, 2000
MOST_RATIOS, MOST_GB = {"uses": 2, "compare": 3}, 4
GROUPS = "1950-1979,2000-2022"


def count_rows(path: Path) -> int:
    only_one = pyarrow.csv.ConvertOptions(include_columns=["sense"])
    return sum(map(len, pyarrow.csv.open_csv(path, convert_options=only_one)))


def measure(folder: Path) -> tuple[pd.DataFrame, dict]:
    with tarfile.open(data_file(un_debates.ARCHIVE)) as archive:
        archive.extractall(folder, filter="data")
    text, release = folder / "TXT", unpacked(RELEASE, folder / "release")
    vectors, model, listed, table = (folder / n for n in ("vec", "model", "words.txt", "uses.csv"))
    shared = "--wrapped", "--threads", THREADS
    for part in (max(text.iterdir()), text):  # one session first, to compile and fill the caches
        train = run("lexsense", "train", part, "-o", vectors, *shared, env=release)

    corpus = Corpus.from_files(text, wrapped=True)
    words = corpus.words[SKIPPED : SKIPPED + WORDS]
    listed.write_text("\n".join(["word", *words]), "utf-8")
    costs = {"train": train}
    costs["senses"] = run("lexsense", "senses", text, "--vectors", vectors, "-o", model, *shared)
    groups = "--meta", un_debates.META, "--by", "year", "--groups", GROUPS, "-o", folder / "changes"
    costs["compare"] = run("lexsense", "compare", model, text, *groups, *shared)
    options = "--words", listed, "--meta", un_debates.META, "-o", table
    for part in (max(text.iterdir()), text):
        costs["uses"] = run("lexsense", "uses", model, part, *options, *shared)

    expected = corpus.frequencies[SKIPPED : SKIPPED + WORDS].sum()
    if (rows := count_rows(table)) != expected:
        raise LexsenseError(f"The table has {rows:,} rows, but the words have {expected:,} uses.")
    notes = {"corpus": "UN General Debate", "sha256": corpus.checksum, "tokens": len(corpus)}
    notes |= {"words": len(words), "rows": rows, "csv_gb": round(table.stat().st_size / 1e9, 2)}
    notes |= {"hardware": hardware(), "seed": 0}
    return pd.DataFrame([{"command": name} | cost for name, cost in costs.items()]), notes


def report(folder: Path = DATA) -> str:
    cost, notes = load("speed_uses", folder).set_index("command"), read_notes("speed_uses", folder)
    ratios, targets = cost["seconds"] / cost.loc["train", "seconds"], []
    for name, most in MOST_RATIOS.items():
        targets += [(f"`{name}`'s time ÷ {RELEASE}'s `train`'s", ratios[name], "≤", most)]
        targets += [(f"Peak GB of `{name}`", cost.loc[name, "peak_gb"], "≤", MOST_GB)]
    seconds = ", ".join(f"`{name}` {value:.0f}" for name, value in cost["seconds"].items())
    return (
        f"In {notes['tokens']:,} tokens, {notes['words']:,} words have {notes['rows']:,} uses, "
        f"which make {notes['csv_gb']:.1f} GB of CSV. Seconds: {seconds}. "
        f"Hardware: {notes['hardware']}.\n\n{judged(targets)}"
    )


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        save("speed_uses", *measure(Path(scratch)), folder)
    print(report(folder))
    if folder == DATA:
        rewrite("uses_speed", report())

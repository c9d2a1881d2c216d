"""`make book` from a cold cache, and a new word in the drift explorer, beside the release."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from experiments.timing.commits import RELEASE, unpacked
from experiments.timing.speed import hardware, run
from experiments.timing.speed_report import judged, rewrite
from research.records import DATA, load, read_notes, save
from research.settings import corpus_name

VIEWS = {RELEASE: "book.sense_views", "HEAD": "book.views.sense_views"}


def measure(commit: str, folder: Path) -> dict:
    place = {"env": unpacked(commit, folder), "cwd": folder / "notebooks"}
    book = sum(run(step, **place)["seconds"] for step in ("book.build", "book.site"))
    # The release has no such program, so both commits get this one.
    program = Path(__file__).with_name("typed_words.py")
    (place["cwd"] / program.name).write_bytes(program.read_bytes())
    run(program.stem, VIEWS[commit], typed := folder / "typed.json", **place)
    chapters = len([*place["cwd"].glob("*.ipynb")])
    word = np.median(json.loads(typed.read_text("utf-8")))
    return {"commit": commit, "notebooks": chapters, "book_seconds": book, "word_seconds": word}


def report(folder: Path = DATA) -> str:
    old, new = load("speed_book", folder).itertuples()
    targets = [
        (f"`make book`'s time ÷ {RELEASE}'s", new.book_seconds / old.book_seconds, "≤", 1),
        (f"A new word's time ÷ {RELEASE}'s", new.word_seconds / old.word_seconds, "≤", 0.2),
    ]
    return (
        f"The book's {new.notebooks} notebooks and its website take {new.book_seconds / 60:.1f} "
        f"minutes, and {RELEASE}'s {old.notebooks} take {old.book_seconds / 60:.1f}. A new word "
        f"takes {new.word_seconds:.2f} seconds, against {old.word_seconds:.2f}. "
        f"Hardware: {read_notes('speed_book', folder)['hardware']}.\n\n{judged(targets)}"
    )


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measure(commit, Path(scratch, commit)) for commit in VIEWS]
    notes = {"corpus": corpus_name(), "hardware": hardware(), "seed": 0}
    save("speed_book", pd.DataFrame(rows), notes, folder)
    print(report(folder))
    if folder == DATA:
        rewrite("book_speed", report())

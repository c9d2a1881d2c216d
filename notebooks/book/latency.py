"""How long each explorer takes to draw a frame that it has not drawn before."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from book import build, shared
from research.records import save

TIMING = """import json, book.explorer
print(json.dumps({name: each.seconds() for name, each in book.explorer.EXPLORERS.items()}))"""


def main(folder: Path) -> None:
    rows = []
    for chapter in build.CHAPTERS:
        with tempfile.TemporaryDirectory() as figures:
            timed = build.execute(chapter, Path(figures), TIMING).cells[-1].outputs[0].text
        for name, seconds in json.loads(timed).items():
            median, most = np.percentile(seconds, [50, 100]) * 1000
            rows.append((chapter.stem, name, round(median), round(most)))
    table = pd.DataFrame(rows, columns=["chapter", "explorer", "median_ms", "most_ms"])
    save(
        "latency", table, {"corpus": shared.CORPUS_NAME, "sha256": shared.corpus().checksum}, folder
    )

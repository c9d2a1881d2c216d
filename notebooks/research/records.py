"""Running a grid of experiments, with each result saved as it arrives."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, is_dataclass
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from lexsense.support.files import cache_folder, replacing
from research.cache import fingerprint, library_code
from research.settings import ROOT

DATA = ROOT / "figures" / "data"
PACKAGES = ("lexsense", "numpy", "numba", "torch", "scikit-learn", "gensim")


def load(name: str, folder: Path = DATA) -> pd.DataFrame:
    return pd.read_csv(folder / f"{name}.csv", skiprows=1)


def load_runs(name: str, folder: Path = DATA) -> pd.DataFrame:
    """A table of runs, with the settings that they all share as columns again."""
    return load(name, folder).assign(**read_notes(name, folder)["settings"])


def read_notes(name: str, folder: Path = DATA) -> dict:
    first_line = (folder / f"{name}.csv").read_text("utf-8").split("\n")[0]
    return json.loads(first_line.removeprefix("#"))


def _plain(value: object) -> object:
    return asdict(value) if is_dataclass(value) else str(value)


def save(name: str, table: pd.DataFrame, notes: dict, folder: Path = DATA) -> None:
    """The first line records what the numbers were computed from."""
    notes = {**notes, "versions": {package: version(package) for package in PACKAGES}}
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / f"{name}.csv") as scratch:
        text = table.to_csv(index=False, float_format="%.5g", lineterminator="\n")
        scratch.write_text(f"# {json.dumps(notes, default=_plain)}\n{text}", "utf-8")


def run_grid(
    name: str,
    measure: Callable[..., pd.DataFrame],
    grid: Sequence[dict],
    notes: dict,
    folder: Path = DATA,
) -> pd.DataFrame:
    """Call `measure(**point)` for each point, and save the table in `folder` once it is whole.

    Finished points wait in the cache, so an interrupted grid resumes. joblib runs the points, so
    `joblib.parallel_config` moves them to more cores or to Dask.
    """
    progress = cache_folder() / f"grid-{fingerprint(notes, grid, library_code())}"
    table = load(name, progress) if (progress / f"{name}.csv").exists() else pd.DataFrame()
    done = table[list(grid[0])].to_dict("records") if len(table) else []
    waiting = [point for point in grid if point not in done]
    results = Parallel(return_as="generator")(delayed(measure)(**point) for point in waiting)
    for point, result in tqdm(zip(waiting, results), name, len(waiting), disable=not waiting):
        rows = result.assign(**point)[[*point, *result.columns]]
        table = pd.concat([table, rows], ignore_index=True)
        save(name, table, notes, progress)
    save(name, table, notes, folder)
    return table

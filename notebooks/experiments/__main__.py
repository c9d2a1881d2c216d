"""Recompute the numbers in figures/data. Finished points are kept; delete a file to redo it."""

import argparse
from importlib import import_module

from joblib import parallel_config

from lexsense import LexsenseError

NAMES = ("paper_trial", "sense_scores", "bert", "speed")

parser = argparse.ArgumentParser(prog="python -m experiments", description=__doc__)
parser.add_argument("names", nargs="+", choices=NAMES)
parser.add_argument("--jobs", type=int, default=1, help="points to run at once (1)")
parser.add_argument("--dask", metavar="ADDRESS", help="run the points on this Dask scheduler")
arguments = parser.parse_args()
if arguments.dask:
    from distributed import Client

    client = Client(arguments.dask)
with (
    parallel_config("dask", n_jobs=-1) if arguments.dask else parallel_config(n_jobs=arguments.jobs)
):
    try:
        for name in arguments.names:
            import_module(f"experiments.{name}").main()
    except LexsenseError as error:
        raise SystemExit(str(error)) from None

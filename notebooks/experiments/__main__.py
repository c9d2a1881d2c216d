"""Recompute the numbers in figures/data. Finished runs wait in the cache, so this resumes."""

import argparse
from pathlib import Path
from pkgutil import resolve_name

from joblib import parallel_config

from book.settings import ROOT
from lexsense import LexsenseError

ALL = {
    "baselines": "tables:baselines",
    "gamma": "tables:gamma",
    "relations": "tables:relations",
    "kbemf_loss": "tables:kbemf_loss",
    "senses": "tables:senses",
    "apple": "apple:main",
    "sweeps": "tables:sweeps",
    "ablations": "tables:ablations",
    "perplexity": "perplexity:main",
    "scorecard": "claims:main",
    "paper_trial": "paper_trial:main",
    "sense_scores": "sense_scores:main",
    "constraint": "constraint:main",
    "named": "named:main",
    "classification": "classification:main",
}
# The first downloads a model, and the others need an idle machine.
EXPERIMENTS = ALL | {"bert": "bert:main", "speed": "speed:main", "latency": "latency:main"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m experiments", description=__doc__)
    parser.add_argument(
        "names", nargs="*", choices=EXPERIMENTS, help="all but bert, speed and latency"
    )
    parser.add_argument("--jobs", type=int, default=1, help="runs to train at once (1)")
    parser.add_argument("--dask", metavar="ADDRESS", help="train on this Dask scheduler")
    parser.add_argument("--output", default="figures/data", help="from the repository's top")
    arguments = parser.parse_args()
    workers = parallel_config(n_jobs=arguments.jobs)
    if arguments.dask:
        from distributed import Client

        Client(arguments.dask)
        workers = parallel_config("dask", n_jobs=-1)
    with workers:
        try:
            for name in arguments.names or ALL:
                print(f"Computing {name}…", flush=True)
                resolve_name(f"experiments.{EXPERIMENTS[name]}")(ROOT / Path(arguments.output))
        except LexsenseError as error:
            raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()

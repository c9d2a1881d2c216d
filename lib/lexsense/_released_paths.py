"""Module paths that released chapters imported, or that pickles record, and where they lead."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "benchmarks": "evaluation.datasets",
    "corpus": "text.corpus",
    "counts": "text.cooccurrence",
    "directions": "lexicon.constraint",
    "drift": "plotting.drift",
    "evaluate": "evaluation.scores",
    "exact": "kbemf.exact",
    "features": "evaluation.features",
    "hagcnm": "senses.hagcnm.network",
    "hagcnm_fast": "senses.hagcnm.fast_network",
    "mixture": "senses.mixture.network",
    "mixture_training": "senses.mixture.training",
    "named_senses": "senses.mixture.named",
    "objective": "kbemf.objective",
    "paper_training": "senses.hagcnm.training",
    "scalable": "kbemf.scalable",
    "tables": "support.tables",
    "tokens": "text.tokens",
    "uses": "text.occurrences",
    "wordnet": "lexicon.wordnet",
}


class Finder:
    """For `sys.meta_path`: an old path imports as the very module that took its place."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, _dot, old = name.partition(".")
        return ModuleSpec(name, self) if package == "lexsense" and old in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        moved = MOVED[module.__name__.removeprefix("lexsense.")]
        sys.modules[module.__name__] = import_module(f"lexsense.{moved}")


def forwarding(module: str, *names: str) -> Callable[[str], Any]:
    """The `__getattr__` of a package that was a module, which loads its names on first use."""

    def find(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"{module.rpartition('.')[0]!r} has no attribute {name!r}")
        return getattr(import_module(module), name)

    return find

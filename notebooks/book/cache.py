"""Results on disk, named by a hash of all that they depend on: inputs, settings and code."""

import ast
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import lexsense
from lexsense.checkpoints import fingerprint
from lexsense.files import cache_folder, replacing

_SHARED = ("sense_training", "sense_network", "uses")
MODULES = {
    "KbEMF": ("kbemf", "objective", "scalable", "cells", "simd", "exact"),
    "constrain": ("directions", "lexicon", "wordnet"),
    "PaperSenses": (*_SHARED, "paper_training", "windows", "hagcnm", "hagcnm_fast", "nesterov"),
    "MixtureSenses": (*_SHARED, "senses", "mixture_training", "mixture"),
    "NamedSenses": (*_SHARED, "senses", "mixture_training", "mixture", "named_senses", "wordnet"),
}


def code_fingerprint(*files: str | Path) -> str:
    """A hash of these files' code, less its layout and comments."""
    return fingerprint(*(ast.dump(ast.parse(Path(file).read_text("utf-8"))) for file in files))


@cache
def library_code(*kinds: str) -> str:
    """The library's code for these models, or for all."""
    modules = (module for kind in kinds or MODULES for module in MODULES[kind])
    files = (Path(lexsense.__file__).with_name(f"{module}.py") for module in modules)
    return code_fingerprint(*files)


def cached_text(name: str, key: str, passages: Callable[[], Iterable[str]]) -> Path:
    path = cache_folder() / f"{name}-{fingerprint(key)}.txt"
    if not path.exists():
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(passage.rstrip("\n") + "\n" for passage in passages())
    return path

"""Results on disk, named by a hash of all that they depend on: inputs, settings and code."""

import ast
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import lexsense
from lexsense.support.checkpoints import fingerprint
from lexsense.support.files import cache_folder, replacing


def code_fingerprint(*files: str | Path) -> str:
    """A hash of these files' code, less its layout and comments."""
    return fingerprint(*(ast.dump(ast.parse(Path(file).read_text("utf-8"))) for file in files))


@cache
def library_code() -> str:
    return code_fingerprint(*sorted(Path(lexsense.__file__).parent.rglob("*.py")))


def cached_text(name: str, key: str, passages: Callable[[], Iterable[str]]) -> Path:
    path = cache_folder() / f"{name}-{fingerprint(key)}.txt"
    if not path.exists():
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(passage.rstrip("\n") + "\n" for passage in passages())
    return path

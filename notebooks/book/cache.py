"""Results on disk, named by a hash of all that they depend on: inputs, settings and code."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from scipy import sparse

from lexsense.files import cache_folder, replacing


def fingerprint(*parts: object) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if sparse.issparse(part):
            part = fingerprint(part.data, part.indices, part.indptr)
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        digest.update(b"\0")
    return digest.hexdigest()[:20]


def cached_text(name: str, key: str, passages: Callable[[], Iterable[str]]) -> Path:
    path = cache_folder() / f"{name}-{fingerprint(key)}.txt"
    if not path.exists():
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(passage.rstrip("\n") + "\n" for passage in passages())
    return path

"""A commit as a folder of its own, so that two can be timed side by side."""

import io
import os
import subprocess
import tarfile
from pathlib import Path

from lexsense import LexsenseError
from research.settings import ROOT

RELEASE = "9fcbd62"


def unpacked(commit: str, folder: Path) -> dict[str, str]:
    """The environment in which the library and the book are that commit's, with cold caches."""
    done = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if done.returncode:
        raise LexsenseError(f"The timing needs commit {commit}; run 'git fetch --unshallow'.")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    code = os.pathsep.join(str(folder / name) for name in ("lib", "notebooks"))
    return os.environ | {"PYTHONPATH": code, "LEXSENSE_CACHE": str(folder / "cache")}

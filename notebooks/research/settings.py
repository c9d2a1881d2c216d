"""The settings that all chapters share. Edit the defaults here, or set the variables."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

# "nltk", "text8", or the path of a file or folder, absolute or from the top of the repository.
CORPUS = os.environ.get("LEXSENSE_CORPUS") or "nltk"
# "small" (for tests), "default", or "full" (for figures/).
SIZE_NAME = os.environ.get("LEXSENSE_SIZE") or "default"
# Set by the build, which saves figures there and shows its own progress bar.
FIGURES = os.environ.get("LEXSENSE_FIGURES")

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Size:
    min_count: int = 20
    max_words: int | None = None
    dim: int = 100
    sweeps: int = 14
    exact_rounds: int = 60
    paper_tokens: int = 1_000_000
    control_tokens: int = 300_000
    sense_steps: int = 200
    pseudowords: int = 16


SIZES = {
    "small": Size(20, 3000, 24, 4, 4, 10_000, 3000, 10, 4),
    "default": Size(),
    "full": replace(Size(), paper_tokens=10_000_000),
}
if SIZE_NAME not in SIZES:
    raise ValueError(f"LEXSENSE_SIZE must be one of {', '.join(SIZES)}, not {SIZE_NAME!r}.")
SIZE = SIZES[SIZE_NAME]

"""Step 2: one vector for each word, and its files."""

from lexsense._released_paths import forwarding

__getattr__ = forwarding(f"{__name__}.word_vectors", "WordVectors", "unit")

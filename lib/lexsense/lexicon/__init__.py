"""Step 3: links between words, and our constraint."""

from lexsense._released_paths import forwarding

__getattr__ = forwarding(f"{__name__}.links", "read_lexicon", "wordnet_lexicon")

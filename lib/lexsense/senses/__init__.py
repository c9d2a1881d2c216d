"""Step 5: several vectors for each word, and the choice among them."""

from lexsense._released_paths import forwarding

__getattr__ = forwarding(f"{__name__}.model", "SenseModel")

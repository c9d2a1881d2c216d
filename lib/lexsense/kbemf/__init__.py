"""Step 4: factorising the counts under the links."""

from lexsense._released_paths import forwarding

__getattr__ = forwarding(f"{__name__}.estimator", "KbEMF")

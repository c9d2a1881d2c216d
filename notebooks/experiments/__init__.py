"""The long runs, which write figures/data."""

"""Texts and benchmarks."""

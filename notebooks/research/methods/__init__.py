"""Baselines, and variants of the library's models."""

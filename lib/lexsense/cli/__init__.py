"""The `lexsense` command."""

from lexsense.cli.arguments import build_parser, main

__all__ = ["build_parser", "main"]

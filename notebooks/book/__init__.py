"""Showing, running and publishing the chapters."""

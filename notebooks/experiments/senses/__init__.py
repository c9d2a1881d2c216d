"""Senses against labelled text."""

"""Diagrams of the models and their ideas, all drawn on one kind of canvas."""

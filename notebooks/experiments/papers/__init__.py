"""The two papers' tables, figures and claims."""

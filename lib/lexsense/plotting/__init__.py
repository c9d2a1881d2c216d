"""Step 7: figures."""

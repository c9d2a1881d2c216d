"""Step 1: from files to tokens and counts."""

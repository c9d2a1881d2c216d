"""Step 6: scores on benchmarks, and features for classifiers."""

"""What the explorers draw."""

"""Our sense models."""

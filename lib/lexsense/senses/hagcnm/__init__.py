"""The paper's sense model."""

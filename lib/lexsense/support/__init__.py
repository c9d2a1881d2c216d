"""Files, checkpoints and the machine: what every step needs."""

"""What the chapters and the experiments share."""

"""What this book adds to the papers."""

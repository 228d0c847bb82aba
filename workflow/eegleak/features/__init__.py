"""What models learn from: numbers computed from each window alone."""

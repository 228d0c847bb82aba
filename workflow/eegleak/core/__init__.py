"""What every layer shares: the window table, its design, folds, errors and files."""

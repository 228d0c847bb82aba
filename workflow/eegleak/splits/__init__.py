"""Which windows are trained on and which are tested. Splits are data."""

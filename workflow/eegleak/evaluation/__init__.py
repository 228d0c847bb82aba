"""Folds, predictions and scores."""

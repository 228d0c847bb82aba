"""Fit a model on each fold's training rows, and keep its predictions."""

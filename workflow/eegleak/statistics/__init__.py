"""Intervals, permutations and the ladder's rungs, with people as the units."""

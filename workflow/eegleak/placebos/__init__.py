"""Copies of a data set in which the labels mean nothing, and the user's script run on them."""

"""Open a file. A format has a module here only if it needs more than MNE's own reader."""

"""The test against chance: labels that mean nothing, and what a model scores on them."""

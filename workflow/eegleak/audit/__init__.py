"""`eegleak audit`: watch a script, run it on placebos, and report both, without a config."""

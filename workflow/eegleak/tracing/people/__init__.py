"""Find whose row is whose, from what a script reads."""

"""From the record of a script to its faults, its score and the account of both."""

"""What happens in a recording, from wherever it is written down, and its labels."""

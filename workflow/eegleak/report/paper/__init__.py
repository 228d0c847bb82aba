"""Text that can go into a paper: Methods, Results, and what they cite."""

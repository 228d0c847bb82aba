"""The window table of all subjects, its design, and what a user should know about it."""

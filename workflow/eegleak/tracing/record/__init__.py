"""What a script did: which rows it held, what learned from them, and how they were scored."""

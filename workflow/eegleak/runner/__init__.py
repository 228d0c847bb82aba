"""What the rule files call: paths, job settings, the dispatcher and hooks."""

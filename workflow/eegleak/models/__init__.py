"""The classifiers, and what each refit of them costs."""

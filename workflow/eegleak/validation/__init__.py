"""The audit run on cohorts whose truth is known."""

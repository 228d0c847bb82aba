"""`eegleak compare`: finished runs side by side, from their summaries alone."""

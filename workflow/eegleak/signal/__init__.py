"""From recordings to windows and features, one subject at a time."""

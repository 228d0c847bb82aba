"""Turn the calls of each library into the record. None is imported for the script."""

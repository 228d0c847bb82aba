"""Files on disk: users' paths and code, and how results are written so that nothing is lost."""

"""One folder for each analysis. `declaration.py` says what a folder holds."""

"""The Python interface. `eegleak/__init__.py` lists its public names."""

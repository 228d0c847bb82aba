"""Paths as users type them."""

from pathlib import Path

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def native_path(typed: str) -> Path:
    """A path as typed on any system."""
    return Path(typed.replace("\\", "/")).expanduser()

"""What the rule files call. docs/code.md follows a job through these modules."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# The workflow's own files are in the installed package, or else in the checkout around it.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
# At Python's 700, imports and figures spend a fifth of their time in the garbage collector.
OBJECTS_BETWEEN_COLLECTIONS = 50_000

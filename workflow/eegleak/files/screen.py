"""A line for the person who waits. All else that a job prints goes to its log."""

import sys
from contextlib import suppress


def say(text: str) -> None:
    with suppress(OSError):  # a closed screen is no reason to stop a run
        print(text, file=sys.__stderr__, flush=True)

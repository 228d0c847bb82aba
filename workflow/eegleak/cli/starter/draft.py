"""A starting config while it is being written, and what to tell the user about it."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from eegleak.config.analyses import DEFAULTS
from eegleak.core.errors import InputError, listing

Value = str | float | list[str]

SIGNAL_SETTINGS = [
    "# filter: {low: 1, high: 40}",
    "# window: {seconds: 4, overlap: 0}",
    "# bad_channels: error   # or common, interpolate, skip_file",
]


@dataclass
class Draft:
    kind: str
    path: Path
    has_signal: bool = True
    lines: list[str] = field(default_factory=list)
    """What stands under `dataset`."""
    guessed: dict[str, Value] = field(default_factory=dict)
    """The keys that those lines set."""
    guesses: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    """The classes to keep, where some labels are not known."""
    claim: str = ""
    """The line that sets or offers one."""
    sheet: pd.DataFrame | None = None
    """The rows to save at `path`."""

    def guess(self, key: str, value: Value, why: str) -> None:
        self.guessed[key] = value
        self.lines.append(f"{key}: {quoted(value)}   # GUESS: {why}")
        shown = f"[{names(value)}]" if isinstance(value, list) else quoted(value)
        self.guesses.append(f"{key}: {shown}, {why}")

    def guess_in_words(self, text: str) -> None:
        self.lines.append(f"# GUESS: {' '.join(text.split())}")
        self.guesses.append(text)

    def ask(self, key: str, hint: str) -> None:
        self.lines.append(f"{key}:   # FILL IN. {hint}")
        self.to_do.append(f"Fill in dataset.{key}. {hint}")

    def offer(self, *settings: str, advice: str = "") -> None:
        """Add settings as comments, and tell the user when to use them."""
        self.lines += [f"# {setting}" for setting in settings]
        if advice:
            self.to_do.append(advice)

    @contextmanager
    def trying_as_a_run(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.to_do.append(f"A run would stop at {error}")

    def text(self, data: Path) -> str:
        name = re.sub(r"[^\w.-]+", "-", data.resolve().stem).strip("-.")[:60] or "audit"
        dataset = [f"kind: {self.kind}", f"path: {quoted(self.path.as_posix())}", *self.lines]
        kept = f"keep: {{classes: {quoted(self.classes)}}}   # GUESS: the labels that are known"
        lines = [
            "# A starting config for eegleak. Relative paths start at the working directory.",
            f"name: {quoted(name)}   # results go to results/<name>/",
            *filter(None, [self.claim]),
            "dataset:",
            *(f"  {line}" for line in dataset),
            f"{kept}\n" if self.classes else "",
            "# Some defaults. config/README.md in eegleak's repository has every key.",
            *(SIGNAL_SETTINGS if self.has_signal else []),
            "# classifiers: [logistic, svm, forest]",
            f"# analyses: [{', '.join(DEFAULTS)}]\n",
        ]
        return "\n".join(lines)


def names(texts: Iterable[str]) -> str:
    return listing(map(quoted, texts), 20) or "none"


def quoted(value: Value) -> str:
    """JSON is YAML, on one line."""
    text = json.dumps(value, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(value)

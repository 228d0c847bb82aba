"""How results are named and written, so that users' text stays text."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from pydantic import BaseModel

if TYPE_CHECKING:
    import pandas as pd

Json = dict[str, Any]

LONGEST_STEM = 100
FORMULA = re.compile(r"[=+\-@\t\r](?![\d.]+$)")


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """Give each id a file name that stays in its folder and is unique on any file system."""
    escaped = {text: re.sub(r"^\.", "%2E", quote(text, safe="")) for text in ids}
    ignoring_case = Counter(stem.lower() for stem in escaped.values())
    return {
        text: stem
        if ignoring_case[stem.lower()] == 1 and len(stem) <= LONGEST_STEM
        else f"{stem[:LONGEST_STEM]}~{hashlib.sha256(text.encode()).hexdigest()[:8]}"
        for text, stem in escaped.items()
    }


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, content: Any) -> None:
    """Write strict JSON. Records and NumPy values become plain ones; a NaN is a bug and raises."""

    def plain(value: Any) -> Any:
        return value.model_dump() if isinstance(value, BaseModel) else value.tolist()

    text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False, default=plain)
    path.write_text(text + "\n", encoding="utf-8")


def write_tsv(path: Path, table: "pd.DataFrame") -> None:
    """Write a table in which no cell is a formula to a spreadsheet."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

    table.map(as_text).rename(columns=as_text).to_csv(path, sep="\t", index=False)

"""Check a split made elsewhere for people, recordings and samples on both sides."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError, listing
from eegleak.core.wording import counted
from eegleak.sources.ids import check_ids, check_joining
from eegleak.sources.parted_ids import pieces
from eegleak.sources.people import families
from eegleak.tables.spreadsheets import Sheet, header_key, read_sheet

ROLES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}
DECLARATION = "add --distinct-ids"
PAIRS = [("train", "test"), ("validation", "test"), ("train", "validation")]


@dataclass
class Leak:
    """What the rows of role `later` share with those of role `earlier`, in one split."""

    split: str
    earlier: str
    later: str
    rows: int
    subjects: list[str]
    touched: dict[str, int]
    noun: str = "subjects"

    def __str__(self) -> str:
        shares = [
            f"{count:,} ({count / self.rows:.1%}) {what}" for what, count in self.touched.items()
        ]
        return (
            f"{f'Split {self.split}: ' if self.split else ''}{len(self.subjects)} {self.noun} are "
            f"in both {self.earlier} and {self.later}: {listing(self.subjects, 50)}.\n"
            f"  Of {self.rows:,} {self.later} rows, {', '.join(shares)} in {self.earlier}."
        )


def read_roles(sheet: Sheet) -> pd.Series:
    typed = sheet.text("role")
    roles = typed.str.lower().map(ROLES)
    if roles.isna().any():
        row = roles.isna().idxmax()
        raise InputError(
            f"{sheet.path}: row {row} has the role '{typed[row]}'. Use train, validation or test."
        )
    return roles


def check_split(path: Path, distinct_ids: bool = False) -> tuple[list[Leak], list[str]]:
    """Return the leaks, and notes on what was and was not checked."""
    sheet = read_sheet(path, ["subject", "role"])
    table = pd.DataFrame({"subject": sheet.text("subject"), "role": read_roles(sheet)})
    similar = check_ids(path, table["subject"].unique(), "subject", distinct_ids, DECLARATION)
    table["split"] = sheet.text("split") if sheet.find("split") else ""
    of_one_split = table.loc[table["split"] == table["split"].iloc[0], "subject"]
    similar += check_joining(path, pieces(of_one_split, None), distinct_ids, DECLARATION)
    if sheet.find("recording") and sheet.known("recording").notna().any():
        table["recording"] = sheet.text("recording")
        if sheet.find("onset") and sheet.find("duration"):
            times = sheet.numbers(["onset", "duration"])
            if times.notna().all(axis=None):
                table = table.assign(start=times["onset"], stop=times.sum(axis=1))

    if sheet.find("family"):
        cells = sheet.filled("family")
        check_ids(path, sheet.known("family").dropna(), "family", distinct_ids, DECLARATION)
        table["family"], _ = families(path, table["subject"], cells, distinct=True)

    leaks: list[Leak] = []
    for split, rows in table.groupby("split", sort=False):
        if rows["role"].nunique() < 2:
            raise InputError(
                f"{path}: {f'split {split}' if split else 'the table'} has only "
                f"{rows['role'].iloc[0]} rows, so there is nothing to compare. Add the other side."
            )
        leaks += leaks_in(str(split), rows)
    splits, subjects = (counted(table[name].nunique(), name) for name in ("split", "subject"))
    notes = [f"Checked {splits} of {subjects}."]
    if "start" not in table and leaks:
        notes.append("Overlap in time was not checked: that takes recording, onset and duration.")
    if leaks and not sheet.find("split") and any("fold" in header_key(c) for c in sheet.cells):
        notes.append("All rows count as one split. If a column numbers folds, name it split.")
    notes += [finding.message for finding in similar]
    return leaks, notes


def leaks_in(split: str, rows: pd.DataFrame) -> Iterator[Leak]:
    for earlier, later in PAIRS:
        seen, tested = rows[rows["role"] == earlier], rows[rows["role"] == later]
        known = tested["subject"].isin(seen["subject"])
        if not known.any():
            if "family" in rows and (kin := tested["family"].dropna().isin(seen["family"])).any():
                shared = sorted(tested["family"].dropna()[kin].unique())
                touched = {"have a relative": int(kin.sum())}
                yield Leak(split, earlier, later, len(tested), shared, touched, "families")
            continue
        touched = {"have their subject": int(known.sum())}
        if "recording" in rows:
            sides = dict(list(seen.groupby(["subject", "recording"])))
            pairs = [
                (sides[name], own)
                for name, own in tested.groupby(["subject", "recording"])
                if name in sides
            ]
            touched["their recording"] = sum(len(own) for _, own in pairs)
            if "start" in rows:
                touched["some of their samples"] = sum(_overlapping(*pair) for pair in pairs)
        subjects = sorted(tested.loc[known, "subject"].unique())
        yield Leak(split, earlier, later, len(tested), subjects, touched)


def _overlapping(seen: pd.DataFrame, tested: pd.DataFrame) -> int:
    slack = 1e-6  # windows that only touch can seem to overlap after rounding
    begun = np.searchsorted(np.sort(seen["start"]), tested["stop"] - slack)
    over = np.searchsorted(np.sort(seen["stop"]), tested["start"] + slack, side="right")
    return int((begun > over).sum())

"""Recordings that hold the same data, and windows that stand twice in one recording."""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pandas as pd

from eegleak.cohort.results import Copy
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding
from eegleak.core.wording import counted

FEWEST_SHARED_ROWS = 3
SAME_WITHIN_SDS = 1e-6


def find_copies(windows: pd.DataFrame, features: pd.DataFrame) -> tuple[list[Copy], list[Finding]]:
    rows, by_chance = np.zeros(len(features), dtype="uint64"), 0.0
    for column in (cells.to_numpy(float) for _, cells in features.items()):
        known = column[~np.isnan(column)]
        spread = known.std(ddof=1) if len(known) > 1 else 1
        rounded = (column / (spread or 1) / SAME_WITHIN_SDS).round() + 0.0
        rows = rows * np.uint64(1_000_003) + pd.util.hash_array(rounded)
        # With few features or coarse values, unrelated rows match by chance.
        shares = np.unique(known, return_counts=True)[1] / max(len(known), 1)
        by_chance += float(np.log(shares @ shares or 1))
    table = windows[["subject", "recording"]].assign(row=rows)
    is_coarse = by_chance + 2 * np.log(len(table)) > np.log(0.01)
    copies = _copied_whole(table) if is_coarse else _sharing_rows(table)
    findings = _copy_findings(copies)
    if not is_coarse and len(repeated := table[table.duplicated()]):
        message = (
            f"Windows that repeat another of their own recording: {len(repeated):,}, for "
            f"{listing(repeated['subject'].unique())}. A window split can put one and its copy "
            "on both sides."
        )
        findings.append(finding("duplicate_rows", message, repeated["subject"]))
    return list(copies), findings


def _sharing_rows(table: pd.DataFrame) -> dict[Copy, int]:
    distinct = table.drop_duplicates()
    sizes = distinct.groupby(["subject", "recording"]).size()
    shared: Counter[Copy] = Counter()
    for _, holders in distinct[distinct.duplicated("row", keep=False)].groupby("row"):
        names = sorted(zip(holders["subject"], holders["recording"], strict=True))
        shared.update(combinations(names[:50], 2))
    return {
        pair: count
        for pair, count in sorted(shared.items())
        if count >= min(FEWEST_SHARED_ROWS, sizes[pair[0]], sizes[pair[1]])
        and (count > 1 or sum(pair[0] in other for other in shared) < 5)
    }


def _copied_whole(table: pd.DataFrame) -> dict[Copy, int]:
    """Recordings whose rows are the same in the same order, and varied enough to mean it."""
    holders = defaultdict(list)
    for name, rows in table.groupby(["subject", "recording"])["row"]:
        if rows.nunique() >= 10:
            holders[tuple(rows)].append(name)
    return {pair: len(rows) for rows, names in holders.items() for pair in combinations(names, 2)}


def _copy_findings(copies: dict[Copy, int]) -> list[Finding]:
    by_people = defaultdict(list)
    for ((a, first), (b, second)), count in copies.items():
        text = f"'{first}' of {a} and '{second}' of {b} ({counted(count, 'identical window')})"
        by_people[a, b].append(text)
    return [
        finding(
            "duplicate_recording",
            f"The same data stands in {listing(texts)}. "
            + (f"{a} and {b} are kept in one fold of every held-out split. " if a != b else "")
            + "Remove the copy if it is a mistake.",
            (a, b),
        )
        for (a, b), texts in by_people.items()
    ]

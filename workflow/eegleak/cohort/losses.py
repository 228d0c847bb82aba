"""Windows and people that were lost before the window table, and whether that follows the label.

`dropped` has a row for each `subject`, `label` and `reason`, with its number of `windows`.
"""

from collections.abc import Collection, Iterator

import pandas as pd
from scipy import stats

from eegleak.cohort.order import UNFIXED
from eegleak.core.design import Design
from eegleak.core.errors import listing
from eegleak.core.findings import CHOSEN_REASONS, Finding, finding

ALPHA = 0.02


def shares(windows: pd.DataFrame, dropped: pd.DataFrame) -> pd.Series:
    """For each window that is left, the share lost of its person's windows with that class."""
    keys = ["subject"] if pd.api.types.is_float_dtype(windows["label"]) else ["subject", "label"]
    lost = _unasked(dropped).groupby(keys)["windows"].sum()
    count = windows[keys].join(lost, on=keys)["windows"].astype(float).fillna(0)
    return count / (count + windows.groupby(keys)["subject"].transform("size"))


def findings(design: Design, dropped: pd.DataFrame, gone: Collection[str]) -> Iterator[Finding]:
    """`gone` are the people of whom no window is left."""
    if len(dropped):
        yield finding("dropped_windows", described(dropped), dropped["subject"])
    if gone:
        yield finding("dropped_subjects", f"No window is left of {listing(sorted(gone))}.", gone)
    if design.values is None:
        yield from _lost_by_class(design, _unasked(dropped))


def described(dropped: pd.DataFrame) -> str:
    totals = dropped.groupby(["reason", "label"])["windows"].sum()
    parts = [
        f"{reason} ({listing(f'{label}: {n:,}' for label, n in totals[reason].items())})"
        for reason in totals.index.unique("reason")
    ]
    return f"Windows were dropped, by reason and class: {'; '.join(parts)}." if parts else ""


def _unasked(dropped: pd.DataFrame) -> pd.DataFrame:
    return dropped[~dropped["reason"].isin(CHOSEN_REASONS)]


def _lost_by_class(design: Design, dropped: pd.DataFrame) -> Iterator[Finding]:
    """Someone who lost all their windows of a class has none to carry that share."""
    left = pd.DataFrame(design.counts, design.subjects, design.classes) > 0
    had = pd.crosstab(dropped["subject"], dropped["label"]).reindex(columns=design.classes) > 0
    lost = (had & ~left.reindex(had.index, fill_value=False)).sum()
    table = pd.DataFrame({"lost": lost, "left": left.sum()})
    worst = (table["lost"] / table.sum(axis=1)).idxmax()
    against_the_rest = [table.loc[worst], table.drop(worst).sum()]
    if stats.fisher_exact(against_the_rest, "greater").pvalue * len(table) <= ALPHA:
        counts = (f"{name}: {n} of {n + kept}" for name, (n, kept) in table.iterrows())
        yield finding(
            "label_follows_missing",
            f"The label follows who lost all their windows of a class ({listing(counts)}), so "
            f"those who remain were chosen differently in each class. {UNFIXED}",
        )

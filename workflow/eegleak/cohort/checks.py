"""The checks of a window table that the workflow and `eegleak.verdict` share."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from eegleak.cohort import columns, numeric_labels
from eegleak.cohort.confounds import confounds
from eegleak.core.design import Design, codes
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding
from eegleak.core.wording import counted

TABLE_GAP_WINDOWS = 4


def of_features(
    windows: pd.DataFrame, features: pd.DataFrame, remedy: str | None
) -> tuple[list[columns.Copy], list[Finding]]:
    """The recordings that are copies of each other, and the findings.

    `remedy` says how to leave a column out. Features that eegleak computed itself have none, and
    are not suspected of being ids or labels.
    """
    suspects = list(columns.suspect_features(windows, features, remedy)) if remedy else []
    if remedy and pd.api.types.is_float_dtype(windows["label"]):
        others = features.drop(columns=[suspect["column"] for suspect in suspects])
        suspects += numeric_labels.copies_of_the_label(windows, others, remedy)
    genuine = features.drop(columns=[suspect["column"] for suspect in suspects])
    copies, findings = columns.find_copies(windows, genuine)
    return copies, [*findings, *suspects, *columns.missing_values(features)]


def of_design(
    windows: pd.DataFrame, design: Design, recordings: pd.DataFrame | None
) -> Iterator[Finding]:
    """`recordings` is as for `confounds`."""
    if design.values is None:
        yield from confounds(windows, design, recordings)
    else:
        yield from numeric_labels.one_extreme_person(design)
        halves = numeric_labels.in_halves(windows)
        halved = replace(design, values=None, classes=["high", "low"], y=codes(halves["label"]))
        for found in confounds(halves, halved, recordings):
            if found.code.startswith("label_follows"):
                found.message += " For this check, the label was split into a low and a high half."
            yield found
    lacking = [
        s for s, counts in zip(design.subjects, design.counts, strict=True) if not counts.all()
    ]
    if lacking and design.level != "subject":
        yield finding(
            "missing_class",
            f"{len(lacking)} of {len(design.subjects)} people lack a class ({listing(lacking)}). "
            "They count towards the classes that they have.",
            lacking,
        )
    in_time = windows.sort_values("onset")
    earlier = in_time.assign(end=in_time["onset"] + in_time["duration"])
    ends = earlier.groupby(["subject", "recording"])["end"].shift()
    if overlapping := int((ends - in_time["onset"] > 0.01 * in_time["duration"]).sum()):
        yield finding(
            "overlapping_windows",
            f"{counted(overlapping, 'window overlaps', 'windows overlap')} the one before, so a "
            "window split has the same samples in training and test. Time-blocked and held-out "
            "splits share none.",
        )

"""The checks of a window table that the workflow and `eegleak.verdict` share."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from eegleak.cohort import columns, losses, numeric_labels, pairs
from eegleak.cohort.confounds import confounds
from eegleak.cohort.copies import find_copies
from eegleak.cohort.results import Copy
from eegleak.core.design import Design
from eegleak.core.errors import InputError, listing
from eegleak.core.findings import Finding, Link, finding
from eegleak.core.wording import counted

TABLE_GAP_WINDOWS = 4


class Screened(NamedTuple):
    """`design` has each of the sets of people in `together` in one group."""

    design: Design
    together: list[list[str]]
    findings: list[Finding]
    links: list[Link]


def of_features(
    windows: pd.DataFrame, features: pd.DataFrame, remedy: str | None
) -> tuple[list[Copy], list[Finding]]:
    """The recordings that are copies of each other, and the findings.

    `remedy` says how to leave a column out. Features that eegleak computed itself have none, and
    are not suspected of being ids or labels.
    """
    suspects = list(columns.suspect_features(windows, features, remedy)) if remedy else []
    genuine = features.drop(columns=[suspect["column"] for suspect in suspects])
    copies, findings = find_copies(windows, genuine)
    if remedy:
        findings += columns.predictions_among(windows, features, remedy)
    return copies, [*findings, *suspects, *columns.missing_values(features)]


def screen(
    windows: pd.DataFrame,
    design: Design,
    features: pd.DataFrame,
    covariates: pd.DataFrame,
    dropped: pd.DataFrame | None = None,
    recordings: pd.DataFrame | None = None,
) -> Screened:
    """`covariates` are as typed. `dropped` is as in `losses`, `recordings` as in `confounds`."""
    findings: list[Finding] = []
    together: list[list[str]] = []
    for look, table in ((pairs.lookalikes, features), (pairs.matched_pairs, covariates)):
        for found in look(design, table):
            joined = design.joined(found["pairs"])
            try:
                joined.check_people_can_be_held_out("")
                design, together = joined, together + found["pairs"]
                found.message += " eegleak keeps each pair in one fold, and counts it once."
            except InputError:
                found.message += " There are too few people to keep each pair in one fold."
            findings.append(found)
    if design.values is not None:
        findings += numeric_labels.one_extreme_person(design)
    lost = {} if dropped is None else {"dropped windows": losses.shares(windows, dropped)}
    if recordings is not None:
        lost["interpolated channels"] = recordings["interpolated"]
    links, followed = confounds(windows, design, features, covariates, lost, recordings)
    return Screened(design, together, [*findings, *followed, *_routine(windows, design)], links)


def _routine(windows: pd.DataFrame, design: Design) -> Iterator[Finding]:
    lacking = [s for s, own in zip(design.subjects, design.counts, strict=True) if not own.all()]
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

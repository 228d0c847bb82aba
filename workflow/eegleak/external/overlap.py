"""Who is in both cohorts, and how far apart the cohorts' features lie."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from eegleak.cohort.copies import find_copies
from eegleak.cohort.pairs import FEWEST_A_SITE, lookalikes
from eegleak.core.design import Design
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding
from eegleak.core.record import Record
from eegleak.core.wording import counted

# Put before each id, since two labs can both have a sub-01.
TRAINING, EXTERNAL = "t", "x"


class Sample(NamedTuple):
    """One cohort in memory. `windows` has the describing columns of the window table."""

    windows: pd.DataFrame
    design: Design
    features: pd.DataFrame


class Compared(Record):
    """The fields of `External` that no model has a part in."""

    in_both: list[str]
    shift: float | None
    shift_by_chance: float | None


def compared(training: Sample, other: Sample) -> tuple[Compared, list[Finding]]:
    why = _in_both(training, other)
    design, findings = other.design, []
    known = design.group_of_subject[np.isin(design.subjects, list(why))]
    in_both = np.array(design.subjects)[np.isin(design.group_of_subject, known)].tolist()
    if in_both:
        named = (f"{name} ({why.get(name, 'linked to one of these')})" for name in in_both)
        message = (
            f"{counted(len(in_both), 'person', 'people')} of the external cohort may be in the "
            f"training cohort too: {listing(named, 20)}. The external score leaves them out. "
            "Others may have been missed, so check the two cohorts' records."
        )
        findings.append(finding("external_overlap", message, in_both))
    shift, by_chance = _shift(_means(training), _means(other).drop(index=in_both))
    return Compared(in_both=in_both, shift=shift, shift_by_chance=by_chance), findings


def _in_both(training: Sample, other: Sample) -> dict[str, str]:
    """The sign for each such external id."""
    parts = []
    # With the cohort as a site, someone is found though all their lab's features are shifted.
    are_sites = min(len(own.design.subjects) for own in (training, other)) >= FEWEST_A_SITE
    for mark, (windows, design, _) in ((TRAINING, training), (EXTERNAL, other)):
        site = pd.Series(0 if design.site is None else design.site, windows.index).astype(str)
        parts.append(
            windows[["recording", "label"]].assign(
                subject=mark + windows["subject"], site=mark + site if are_sites else ""
            )
        )
    both = pd.concat(parts, ignore_index=True)
    features = pd.concat([training.features, other.features], ignore_index=True)
    alike = (pair for found in lookalikes(Design.of(both), features) for pair in found["pairs"])
    copied = ([first[0], second[0]] for first, second in find_copies(both, features)[0])
    return {
        second[1:]: f"{sign} {first[1:]}"
        for sign, pairs in (("looks like", alike), ("shares windows with", copied))
        for first, second in map(sorted, pairs)
        if (first[0], second[0]) == (TRAINING, EXTERNAL)
    }


def _means(sample: Sample) -> pd.DataFrame:
    return sample.features.groupby(sample.windows["subject"].to_numpy()).mean()


def _shift(training: pd.DataFrame, other: pd.DataFrame) -> tuple[float | None, float | None]:
    """From each person's means. By chance, it is the median of a normal deviation's size."""
    apart = (other.mean() - training.mean()).abs() / training.std()
    apart = apart[training.max() > training.min()].dropna()
    if apart.empty:
        return None, None
    return apart.median(), special.ndtri(0.75) * np.sqrt(1 / len(training) + 1 / len(other))

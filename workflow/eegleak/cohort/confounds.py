"""Findings where the label goes with something that is not the brain."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from eegleak.cohort.order import UNFIXED, order_finding
from eegleak.core.design import Design, codes, crosstab, first_of
from eegleak.core.errors import listing
from eegleak.core.findings import Finding, finding

TELLING_ACCURACY = 0.7
TELLING_AUC = 0.8
ALPHA = 0.01


def confounds(
    windows: pd.DataFrame, design: Design, recordings: pd.DataFrame | None
) -> Iterator[Finding]:
    """`recordings` has each file's subject, name, sfreq, seconds and started. Tables have none."""
    level = design.level
    units = windows.groupby(["subject", "recording", "label"], as_index=False).agg(
        site=("site", "first"), last=("window", "max")
    )
    if recordings is None:
        units = units.assign(sfreq=0, seconds=units["last"] + 1, started=np.nan)
    else:
        units = units.merge(recordings.rename(columns={"name": "recording"}))

    if units["site"].notna().all() and _follows(units, "site"):
        yield finding(
            "label_follows_site",
            f"The label follows the site, so a model can score by recognising the site. {UNFIXED} "
            "The protocol site_held_out tests it, if several sites have each class.",
        )
    if units["sfreq"].nunique() > 1:
        rates = listing(f"{rate:g}" for rate in sorted(units["sfreq"].unique()))
        message = (
            f"The recordings differ in sampling rate ({rates} Hz). Spectra share one frequency "
            "grid, and a person with several rates is resampled to their lowest."
        )
        yield finding("sampling_rates", message)
        if _follows(units, "sfreq"):
            yield finding(
                "label_follows_sampling_rate",
                "The label follows the sampling rate, so a model can score by recognising the "
                f"amplifier or its settings. {UNFIXED}",
            )
    if level != "window" and _separates(units, "seconds"):
        unit = "rows" if recordings is None else "s"
        medians = units.groupby("label")["seconds"].median()
        lengths = listing(f"{label}: {length:g} {unit}" for label, length in medians.items())
        yield finding(
            "label_follows_length",
            f"The label follows the recording's length (medians: {lengths}), so the classes "
            "differ in time since the start, and in their number of windows.",
        )
    if level == "subject" and _separates(units.dropna(subset="started"), "started"):
        yield finding(
            "label_follows_order",
            "The label follows the date of the recording, so a model can score by anything that "
            f"changed in the laboratory over time. {UNFIXED}",
        )
    started = None
    if recordings is not None:
        dates = recordings.set_index(["subject", "name"])["started"].astype(float)
        started = windows.join(dates, on=["subject", "recording"])["started"].to_numpy()
    yield from order_finding(design, windows, started)
    if design.stimulus is not None and _follows_stimulus(design):
        yield finding(
            "label_follows_stimulus",
            "The label follows the stimulus, and people saw the same stimuli, so a model can score "
            f"by recognising what was shown. {UNFIXED} Only a score on new people with new stimuli "
            "is free of it, which takes at least two stimuli in each class.",
        )


def _follows_stimulus(design: Design) -> bool:
    """Whether people who saw the same stimulus tend to have the same label for it."""
    assert design.stimulus is not None
    viewings = first_of(codes(design.group, design.stimulus, design.y))
    table = crosstab(design.stimulus[viewings], design.y[viewings])
    if not 1 < len(table) < len(viewings):
        return False
    is_perfect = ((table > 0).sum(axis=1) == 1).all()
    return is_perfect or stats.chi2_contingency(table)[1] < ALPHA


def _follows(units: pd.DataFrame, column: str) -> bool:
    units = units.drop_duplicates(["subject", "label", column])
    table = crosstab(codes(units[column]), codes(units["label"]))
    if not 1 < len(table) <= len(units) / 2:
        return False
    accuracy = (table / table.sum(axis=0)).max(axis=1).sum() / table.shape[1]
    is_perfect = ((table > 0).sum(axis=1) == 1).all()
    return is_perfect or (accuracy >= TELLING_ACCURACY and stats.chi2_contingency(table)[1] < ALPHA)


def _separates(units: pd.DataFrame, column: str) -> bool:
    means = units.groupby(["label", "subject"])[column].mean()
    for label in means.index.unique("label") if means.nunique() > 1 else ():
        inside, outside = means[label], means.drop(label)
        if min(len(inside), len(outside)) >= 3:
            pairs, p = stats.mannwhitneyu(inside, outside)
            auc = pairs / len(inside) / len(outside)
            if max(auc, 1 - auc) >= TELLING_AUC and p < ALPHA:
                return True
    return False

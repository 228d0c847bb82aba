"""What the label may follow that is not the brain, and the findings where it does."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from eegleak.cohort.covariates import apart_from_site, as_columns
from eegleak.cohort.links import Trait, links_of
from eegleak.cohort.order import UNFIXED, clocks, named_by_time, order_finding
from eegleak.core.design import Design, codes, crosstab, first_of
from eegleak.core.errors import NotApplicable, listing
from eegleak.core.findings import Finding, Link, finding
from eegleak.core.wording import amount, number, percent

ALPHA = 0.005
MOST_GAPPY_COLUMNS = 50
MEANS_OF_SCORING = {
    "label_follows_covariate": "a model can score by picking that up",
    "label_follows_site": "a model can score by recognising the site",
    "label_follows_sampling_rate": "a model can score by recognising the amplifier or its settings",
    "label_follows_length": "the labels differ in time since the start, and in their windows",
    "label_follows_missing": "a model can score by the gaps, or by whatever caused them",
    "label_follows_order": "a model can score by anything that changed over time",
    "label_follows_stimulus": "a model can score by recognising what was shown",
}


def confounds(
    windows: pd.DataFrame,
    design: Design,
    features: pd.DataFrame,
    covariates: pd.DataFrame,
    lost: dict[str, pd.Series],
    recordings: pd.DataFrame | None,
) -> tuple[list[Link], list[Finding]]:
    """`lost` has each window's share of dropped windows and the like, by their name.

    `recordings` has the sfreq, seconds and started of each window's file. Tables have none.
    """
    started = None if recordings is None else recordings["started"].to_numpy(float)
    stretches = dict(clocks(design, windows, started))
    compared = _runs_as_people(design) if design.is_one_person else design
    traits = [
        *_covariates(apart_from_site(design, covariates)),
        *_setting(design, recordings, stretches),
        *_gaps(compared, features, lost),
    ]
    if design.is_one_person:
        # These are known for a class and not for each run, so any loss would seem to follow it.
        for trait in traits:
            if trait.name.removeprefix("the share of ") in lost:
                trait.values = np.full(len(design), np.nan)
    links = links_of(compared, traits)
    findings = list(_by_class(design, stretches))
    said = {found.code for found in findings}
    for trait, link in zip(traits, links, strict=True):
        if link.code in said:
            link.status = "found"
        elif link.status == "found":
            message = (
                f"The label follows {link.name}{_figures(design, trait)}, so "
                f"{MEANS_OF_SCORING[link.code]}. {UNFIXED}"
            )
            findings.append(finding(link.code, message))
    if design.is_one_person:
        for found in findings:
            found.message = found.message.replace(f" {UNFIXED}", "")
    if recordings is not None and len(rates := sorted(recordings["sfreq"].unique())) > 1:
        message = (
            f"The recordings differ in sampling rate ({listing(f'{r:g}' for r in rates)} Hz). "
            "Spectra share one frequency grid, and a person with several rates is resampled to "
            "their lowest."
        )
        findings.append(finding("sampling_rates", message))
    return links, findings


def _runs_as_people(design: Design) -> Design:
    """One person's trials or runs are what can swap classes. A number drifts, so its cannot."""
    if design.values is not None:
        return design
    run = design.label_unit
    return replace(design, subjects=list(map(str, range(run.max() + 1))), subject=run, group=run)


def _covariates(typed: pd.DataFrame) -> Iterator[Trait]:
    for name in typed:
        try:
            columns, kinds = as_columns(typed[[name]])
        except NotApplicable:  # the analysis `covariates` says why
            columns, kinds = pd.DataFrame(np.full(len(typed), np.nan)), {name: "number"}
        values = columns.to_numpy(float)
        values = values @ range(len(values.T)) if kinds[name] == "category" else values[:, 0]
        yield Trait("label_follows_covariate", name, values, kinds[name])


def _setting(
    design: Design, recordings: pd.DataFrame | None, stretches: dict[str, np.ndarray]
) -> Iterator[Trait]:
    """Where, with what and when it was recorded."""
    if design.site is not None:
        yield Trait("label_follows_site", "the site", design.site, "category")
    if design.stimulus is not None:
        yield Trait("label_follows_stimulus", "the stimulus", design.stimulus, "category", 0.2)
    if recordings is not None and recordings["sfreq"].nunique() > 1:
        rates = recordings["sfreq"].to_numpy(float)
        yield Trait("label_follows_sampling_rate", "the sampling rate", rates, "category", 0.5)
    if design.level != "window":
        name, lengths = "the number of rows", np.bincount(design.recording)[design.recording]
        if recordings is not None:
            name, lengths = "the recording's length in seconds", recordings["seconds"].to_numpy()
        yield Trait("label_follows_length", name, lengths, "rank", weight=0.15, least=0.45)
    if design.level == "subject" and recordings is not None:
        dates = recordings["started"].to_numpy(float)
        # Anonymised files all have one date, which says nothing.
        if recordings["started"].nunique() > 1:
            yield Trait("label_follows_order", "the date of recording", dates, "rank", 0.5)
    for name, stretch in list(stretches.items())[:1]:
        known = np.where(stretch < 0, np.nan, stretch)
        yield Trait("label_follows_order", name, known, "rank", 0.3)


def _gaps(design: Design, features: pd.DataFrame, lost: dict[str, pd.Series]) -> Iterator[Trait]:
    """What is missing, as its mean over the windows that a person has of a label."""
    shares = {f"the share of {name}": share for name, share in lost.items()}
    code, unit = "label_follows_missing", codes(design.subject, design.label)
    empty = features.isna()
    if len(gappy := empty.sum().loc[lambda count: count > 0].nlargest(MOST_GAPPY_COLUMNS)):
        shares["the share of empty cells"] = empty.mean(axis=1)
    if len(gappy) > 1:
        # Classes may lack equally many cells, but in other columns.
        rates = empty[gappy.index].groupby(unit).mean().to_numpy()
        rates = rates - rates.mean(axis=0) - rates.mean(axis=1, keepdims=True) + rates.mean()
        pattern = rates @ np.linalg.eigh(rates.T @ rates)[1][:, -1]
        yield Trait(code, "which cells are empty", pattern.round(9)[unit], "rank", 0.2)
    for name, share in shares.items():
        if share.any():
            means = share.groupby(unit).transform("mean").to_numpy().round(9)
            yield Trait(code, name, means, "rank")


def _figures(design: Design, trait: Trait) -> str:
    """In brackets, how the trait goes with the label, where that can be said briefly."""
    is_share = trait.name.startswith("the share of")
    if not (trait.kind == "number" or is_share or trait.code == "label_follows_length"):
        return ""
    rows = pd.DataFrame({"x": trait.values, "y": design.truth, "weight": design.weight}).dropna()
    if design.values is not None:
        (of_x, both), (_, of_y) = np.cov(rows["x"], rows["y"], aweights=rows["weight"])
        r = both / np.sqrt(of_x * of_y)
        return f" (correlation {number(r)})" if abs(r) > 0.2 else ""
    parts = []
    for label, own in rows.groupby("y"):
        mean, people = np.average(own["x"], weights=own["weight"]), own["weight"].sum()
        parts.append(f"{design.classes[label]}: {percent(mean) if is_share else amount(mean)}")
        if trait.kind == "number" and people > 1.5:
            squares = own["weight"] @ (own["x"] - mean) ** 2
            parts[-1] += f" ± {amount(np.sqrt(squares / (people - 1)))}"
    return f" ({'mean ± SD' if trait.kind == 'number' else 'mean'} for {listing(parts)})"


def _by_class(design: Design, stretches: dict[str, np.ndarray]) -> Iterator[Finding]:
    """Patterns in time and over stimuli that are too fine for a link."""
    note = ""
    if design.values is not None:
        values, middle = design.values, np.median(design.values)
        # At a ceiling, nothing lies above the median.
        is_high = max(values > middle, values >= middle, key=lambda side: pd.Series(side).std())
        design = replace(design, values=None, classes=["high", "low"], y=codes(~is_high))
        note = " For this check, the label was split into a low and a high half."
    found = [*order_finding(design, stretches)] or [*named_by_time(design)]
    if design.stimulus is not None and _follows_stimulus(design):
        message = (
            "The label follows the stimulus, and people saw the same stimuli, so a model can score "
            f"by recognising what was shown. {UNFIXED} Only a score on new people with new stimuli "
            "is free of it, which takes at least two stimuli in each class."
        )
        found.append(finding("label_follows_stimulus", message))
    for own in found:
        own.message += note
        yield own


def _follows_stimulus(design: Design) -> bool:
    """Whether people who saw the same stimulus tend to have the same label for it."""
    assert design.stimulus is not None
    viewings = first_of(codes(design.group, design.stimulus, design.y))
    table = crosstab(design.stimulus[viewings], design.y[viewings])
    if not 1 < len(table) < len(viewings):
        return False
    is_perfect = ((table > 0).sum(axis=1) == 1).all()
    return is_perfect or stats.chi2_contingency(table)[1] < ALPHA

"""From the rows of many cohorts to how often each claim was made, and how often wrongly."""

import numpy as np
import pandas as pd
from scipy import special

from eegleak.core.files import Json
from eegleak.evaluation.metrics import METRICS, NUMBER_METRICS

INTERVALS = ("interval", "bootstrap", "resampled_t")
COVERS = [f"covers_{prefix}{name}" for prefix in ("", "by_person_") for name in METRICS]
COVERS += [f"covers_{name}" for name in NUMBER_METRICS]
CLAIMS = (
    "above_chance",
    "inflated",
    *(f"{verb}_{part}" for verb in ("names", "shows") for part in ("time", "session", "identity")),
    "known_below_chance",
    "p_random_window",
    "p_subject_held_out",
    "numeric_gap",
    "told_apart",
    "adjusted",
    "cannot_adjust",
    *("untested", "relabelled", "disagrees", "threat", "named", "called_clear"),
    *("by_interval", "by_exact_test"),
    *COVERS,
)
NUMBERS = [f"{name}_{end}" for name in (*INTERVALS, "gap") for end in ("low", "high")]
# Where nearly every cohort scores 1, the estimates have no spread to compare a width with.
CEILING = 0.999


def rates_of(cohorts: list[Json]) -> Json:
    """Each rate, with the number of cohorts behind it in `counts`.

    `false_x` is the share of the cohorts in which the claim x would be wrong that make it, and
    `found_x` the same of those in which it must be made.
    """
    given = pd.DataFrame(cohorts)
    columns = [*NUMBERS, *CLAIMS, "truth", "estimate", "gap", "true_gap"]
    rows = given.reindex(columns=columns).astype(float)
    values = {name: rows[name] for name in ("truth", "estimate", "gap", *CLAIMS)}
    values["no_interval"] = rows["interval_low"].isna()[rows["estimate"].notna()]
    is_below_ceiling = rows["truth"] < CEILING
    for name in (*INTERVALS, "gap"):
        truth = rows["true_gap"].where(is_below_ceiling) if name == "gap" else rows["truth"]
        low, high = rows[f"{name}_low"], rows[f"{name}_high"]
        values[f"{name}_coverage"] = truth.between(low, high)[low.notna() & truth.notna()]
    for prefix, column in (("false", "must_not"), ("found", "must")):
        for claim in CLAIMS[: -len(COVERS)]:
            values[f"{prefix}_{claim}"] = rows[claim][[claim in own for own in given[column]]]
    # A width is measured against the errors of several cohorts of one design.
    widths = rows.assign(design=given.get("design"))[is_below_ceiling]
    exact = rows["by_exact_test"].sum()
    return {
        "cohorts": len(rows),
        "relative_power": float(rows["above_chance"].sum() / exact) if exact else None,
        "gap_cohorts": int(rows["gap"].count()),
        **{name: float(own.mean()) if own.count() else None for name, own in values.items()},
        **{f"{name}_width": _relative_width(widths, name) for name in INTERVALS},
        "counts": {name: int(own.count()) for name, own in values.items()},
    }


def _relative_width(rows: pd.DataFrame, interval: str) -> float | None:
    """Against 3.92 times each design's root mean squared error, so an exact interval has 1."""
    rows = rows.assign(
        width=rows[f"{interval}_high"] - rows[f"{interval}_low"],
        square=(rows["estimate"] - rows["truth"]) ** 2,
    )
    designs = rows.dropna(subset="width").groupby("design")
    count = designs.size()
    # The root of a mean of few squares is too small by this factor.
    bias = np.sqrt(2 / count) * special.poch(count / 2, 0.5)
    exact = (3.92 * np.sqrt(designs["square"].mean()) / bias).sum()
    return float(designs["width"].mean().sum() / exact) if exact else None

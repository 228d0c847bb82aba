"""From many cohorts to how often each claim was made, and how often wrongly."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from eegleak.validation.trial import Trial

INTERVALS = ("interval", "bootstrap", "resampled_t")
# Where nearly every cohort scores 1, the estimates have no spread to compare a width with.
CEILING = 0.999
# For each design, the cohorts that were drawn from it.
Designs = list[list[Trial]]


class Rate(NamedTuple):
    """A mean over so many `cohorts`, or without them any other figure."""

    value: float
    cohorts: int = 0


Rates = dict[str, Rate]


def by_kind(designs: Designs) -> dict[str, Rates]:
    """The rates of each kind of design. A design can be of several."""
    members = defaultdict(list)
    for trials in designs:
        for kind in trials[0].kinds:
            members[kind].append(trials)
    return {kind: rates_of(own) for kind, own in members.items()}


def rates_of(designs: Designs) -> Rates:
    """Each rate that some cohort bears on."""
    trials, seen = [trial for design in designs for trial in design], defaultdict(list)
    for trial in trials:
        for name, value in _measures(trial):
            if value is not None:
                seen[name].append(value)
    rates = {"cohorts": Rate(len(trials)), "gap_cohorts": Rate(len(seen.get("gap", ())))}
    rates |= {name: Rate(float(np.mean(values)), len(values)) for name, values in seen.items()}
    if found_exactly := sum(seen["by_exact_test"]):
        rates["relative_power"] = Rate(sum(seen["above_chance"]) / found_exactly)
    for name in INTERVALS:
        if width := _relative_width(designs, name):
            rates[f"{name}_width"] = Rate(width)
    return rates


def _measures(trial: Trial) -> Iterator[tuple[str, float | None]]:
    """`false_x` counts where the claim x would be wrong, and `found_x` where it must be made."""
    yield from {"truth": trial.truth, "estimate": trial.estimate, "gap": trial.gap}.items()
    yield from trial.claims.items()
    yield from ((f"false_{claim}", trial.claims.get(claim)) for claim in trial.must_not)
    yield from ((f"found_{claim}", trial.claims.get(claim)) for claim in trial.must)
    if trial.estimate is not None:
        yield "no_interval", not trial.intervals.get("interval")
    true_gap = trial.true_gap if _is_below_ceiling(trial) else None
    for name, ends in trial.intervals.items():
        truth = true_gap if name == "gap" else trial.truth
        if ends and truth is not None:
            yield f"{name}_coverage", ends[0] <= truth <= ends[1]


def _is_below_ceiling(trial: Trial) -> bool:
    return trial.truth is not None and trial.truth < CEILING


def _relative_width(designs: Designs, name: str) -> float | None:
    """Against 3.92 times each design's root mean squared error, so an exact interval has 1."""
    found = exact = 0.0
    for design in (design for design in designs if len(design) > 1):
        rows = [
            (*ends, trial.estimate, trial.truth)
            for trial in filter(_is_below_ceiling, design)
            if (ends := trial.intervals.get(name))
        ]
        if rows:
            low, high, estimate, truth = np.array(rows).T
            # The root of a mean of few squares is too small by this factor.
            bias = np.sqrt(2 / len(rows)) * special.poch(len(rows) / 2, 0.5)
            found += np.mean(high - low)
            exact += 3.92 * np.sqrt(np.mean((estimate - truth) ** 2)) / bias
    return float(found / exact) if exact else None

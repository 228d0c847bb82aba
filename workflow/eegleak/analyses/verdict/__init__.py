"""What may be claimed: the score on new people, and whether a window split inflates it."""

from typing import Literal

from eegleak.analyses.declaration import Analysis
from eegleak.core.claim_scores import ClaimScore, External, NewSites
from eegleak.core.record import Record
from eegleak.core.results import Curve, Estimate, Sections


class CurvePoint(Record):
    """Windows that got about the probability `predicted` of being `label`, and how many were."""

    label: str
    predicted: float
    observed: Estimate
    people: int


class Calibration(Record):
    """`baseline_brier` is the Brier score of always giving the classes' shares.

    `curve` is for the positive class or, beyond two classes, for each against the rest.
    """

    brier: Estimate
    baseline_brier: float
    curve: list[CurvePoint]


class Reliability(Calibration):
    """Of the probabilities of new people's windows, with the classes as common as in the cohort.

    A `slope` below 1 means that they are too extreme. The built-in models weight the classes
    equally, so where those differ in size, `balanced` has the measures for equal classes too.
    """

    slope: Estimate | None
    balanced: Calibration | None
    text: str


class Verdict(Record):
    """One classifier's claims. A yes or no is null where the data cannot test it.

    The fields that are no claim's key concern new people, so with one person they are null.

    `p` is one-sided, for the score on new people, and `test` says where it comes from: a number
    of `relabellings` of what `relabelled` names, or an interval. `score_to_beat` is what the
    relabellings scored, where sites lift that above chance.
    `above_chance` is true exactly when it is at most 0.025, and exactly when the interval lies
    above chance. `threats` are the codes of whatever may make that score mean something else.

    `gap` is `window_split` less `new_subjects`. `smallest_shown` is about the lowest score that
    would have been told from chance. `within_people` is the score on new people with each class
    of each person counting equally, where that differs. `metrics` and what follows are on new
    people. `by_person` and `by_recording` have the same for one decision a person or a recording,
    where each has one label. `reliability` is null for a model that gives no probabilities.

    With numbers, `baseline_mae` is the error of predicting the training people's mean. Where labels
    vary within people, `from_means` is the R² of each person's mean prediction alone, and
    `within_people` that for the rises and falls around each person's own mean.
    """

    classifier: str
    new_subjects: Estimate | None
    known_subjects: Estimate | None
    gap: Estimate | None
    above_chance: bool | None
    inflated: bool | None
    chance: float
    smallest_shown: float | None
    draws: int
    gap_basis: Literal["ladder", "protocols"] | None
    known_basis: Literal["blocked", "other_session"] | None
    text: str
    p: float | None = None
    test: Literal["relabelling", "interval"] | None = None
    counts_sites: bool = False
    relabelled: str | None = None
    relabellings: int | None = None
    score_to_beat: float | None = None
    threats: list[str] = []
    metric: Literal["balanced_accuracy", "r2"] = "balanced_accuracy"
    window_split: float | None = None
    within_people: Estimate | None = None
    new_stimuli: ClaimScore | None = None
    new_sites: NewSites | None = None
    external: External | None = None
    next_session: ClaimScore | None = None
    same_session: ClaimScore | None = None
    metrics: dict[str, Estimate | None] | None = None
    positive: str | None = None
    confusion: dict[str, dict[str, float]] | None = None
    roc: dict[str, Curve] | None = None
    by_person: dict[str, Estimate | None] | None = None
    confusion_by_person: dict[str, dict[str, float]] | None = None
    by_recording: dict[str, Estimate | None] | None = None
    reliability: Reliability | None = None
    baseline_mae: Estimate | None = None
    from_means: Estimate | None = None


class Best(Record):
    """The highest of the `tested` classifiers, with an interval corrected for that choice."""

    classifier: str
    tested: int
    new_subjects: Estimate
    above_chance: bool | None


class Results(Sections):
    verdict: list[Verdict] = []
    best: Best | None = None


ANALYSIS = Analysis("verdict", Results, needs=("ladder",))

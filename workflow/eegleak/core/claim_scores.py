"""The score for any claim but that on new people, which stands in the verdict's own fields."""

from typing import Literal

from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class UnitScore(Record):
    """One person's, site's, session's or stretch's own score, over the classes that it has."""

    name: str
    value: float | None
    windows: int


class ClaimScore(Estimate):
    """The interval counts `count` units, which `counts` names, and `units` has each one's score.

    `p` is one-sided, and agrees with `above_chance` and the interval as on new people. The test is
    against `score_to_beat` where time alone could score above chance. `gap` is `window_split` less
    the score. `fall` is what a harder claim loses against new people, and `is_lower` says that
    this is shown. `is_order_unknown` says that the labels may come in blocks, and that the time
    could not be tried since their order is unknown. Each is null where the data cannot tell.
    """

    above_chance: bool | None
    p: float | None = None
    score_to_beat: float | None = None
    is_order_unknown: bool | None = None
    window_split: float | None = None
    gap: Estimate | None = None
    inflated: bool | None = None
    fall: Estimate | None = None
    is_lower: bool | None = None
    metrics: dict[str, Estimate | None] | None = None
    counts: str | None = None
    count: int | None = None
    units: list[UnitScore] = []
    threats: list[str] = []


class NewSites(ClaimScore):
    """An R² is against guessing the other sites' mean.

    `within_sites` is the R² for how people differ from the mean of their own site.
    """

    sites: int
    within_sites: Estimate | None = None


class External(ClaimScore):
    """`window_split` and what `fall` is measured from are those of the training cohort.

    `shift` is how far the median feature's mean lies from the training cohort's, in SDs between
    its people, and `shift_by_chance` what two samples of one population would give. `loss` says
    whether a score that is lower has lost its "ranking" of people, or only its "threshold" (for
    numbers, its offset). `in_both` are the external ids that are in the training cohort too. They
    are left out of the score.

    `test` says where `p` comes from. The score, `window_split` and `fall` leave out the classes
    that the cohort `lacks`. An R² is against guessing the training cohort's mean, and
    `within_cohort` is that for how people differ from the external cohort's own.
    """

    shift: float | None = None
    shift_by_chance: float | None = None
    loss: Literal["ranking", "threshold"] | None = None
    in_both: list[str] = []
    test: Literal["relabelling", "interval"] | None = None
    lacks: list[str] = []
    within_cohort: Estimate | None = None


class Claimed(Sections):
    """What a claim's own job saves for one `classifier`, by the claim's key in the verdict."""

    classifier: str | None = None
    external: External | None = None
    next_session: ClaimScore | None = None
    same_session: ClaimScore | None = None

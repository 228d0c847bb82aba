"""What the user's own script scores on labels that mean nothing."""

from eegleak.analyses.declaration import Analysis
from eegleak.config.script import Metric
from eegleak.core.record import Record
from eegleak.core.results import Estimate, Sections


class ScriptOnPlacebos(Record):
    """`score` is on the real labels and `values` on the placebos, whose mean is `placebo`.

    `leaks` says that its interval lies above `chance`. `detectable` is the excess over chance that
    would have been shown four times in five. `p` sets the real score against the placebos'.
    `chance_from_tests` says that chance comes from the labels that the script was seen to test.
    """

    score: float
    placebo: Estimate
    chance: float
    leaks: bool
    p: float
    metric: Metric
    values: list[float]
    detectable: float
    permuted: str
    in_percent: bool
    text: str
    chance_from_tests: bool = False


class Results(Sections):
    script: ScriptOnPlacebos | None = None


ANALYSIS = Analysis("script", Results, is_implied=lambda settings: settings.script is not None)

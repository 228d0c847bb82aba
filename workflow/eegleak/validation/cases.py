"""The cohorts with planted truth, and the rate that each must show.

Sizes are in SDs of the noise, on each of 20 features. `effect` is the distance between the class
means. `offset`, `personal`, `stimulus_offset` and `drift` are SDs on each feature.
"""

from itertools import product
from typing import Any, Literal

from pydantic import BaseModel

from eegleak.config.schema import Validation


class Case(BaseModel):
    scenario: str
    level: Literal["subject", "recording", "trial"]
    subjects: int
    is_unequal: bool = False
    effect: float = 0
    offset: float = 0
    personal: float = 0
    drift: float = 0
    drift_ar: float = 0
    recordings_a_class: int = 1
    stimuli: int = 0
    stimulus_offset: float = 0
    classes: int = 2
    draws: int = 10
    from_saved_predictions: bool = False
    real: Literal["eegmat", "adhd"] | None = None
    share_of_cohorts: float = 0.5
    kinds: list[str] = []

    @property
    def is_inflated(self) -> bool:
        """Whether the planted truth has a gap that the verdict must find."""
        return (self.offset >= 1 and self.level == "subject") or self.personal >= 1

    @property
    def cause(self) -> str | None:
        """The part of the ladder that must be named."""
        if self.drift:
            return "session" if self.recordings_a_class > 1 else "time"
        return "identity" if self.is_inflated else None

    @property
    def is_clean(self) -> bool:
        """Whether nothing sets a person or a stretch of time apart, so that there is no gap."""
        return not (self.offset or self.personal or self.drift or self.real or self.stimuli)

    @property
    def must(self) -> list[str]:
        """The claims that have a target for being made."""
        return [
            *["above_chance"] * (self.is_clean and self.effect == 1),
            *["inflated"] * self.is_inflated,
            *[f"names_{self.cause}"] * bool(self.cause),
        ]

    @property
    def must_not(self) -> list[str]:
        """The claims that would be false alarms. Slow drift outlasts any gap between blocks."""
        has_identity = self.offset or self.personal or self.real or self.stimuli
        is_true = {
            "above_chance": self.effect,
            "inflated": not self.is_clean,
            "shows_time": self.drift or self.real,
            "shows_session": self.cause == "session" or self.real,
            "shows_identity": has_identity,
            "known_below_chance": False,
        }
        return [claim for claim, holds in is_true.items() if not holds]


class RealCase(BaseModel):
    """Small cohorts of real people. The `real` data set's other people give the truth."""

    real: Literal["adhd", "dementia"]
    model: Literal["logistic", "svm", "forest"]
    subjects: int
    share_of_cohorts: float


class Question(BaseModel):
    """A cohort for reviewers' questions. A `confound` is in the signal and goes with the label.

    Without one, the model is compared with an equally good one, and decides for each person.
    """

    subjects: int
    effect: float
    confound: Literal["age", "site"] | None = None
    patients: float = 0.5
    draws: int = 10


class NumberCase(BaseModel):
    """A numeric label of about unit spread. `effect` is one feature's slope on it."""

    level: Literal["subject", "recording", "window"]
    shape: Literal["normal", "skewed", "ceiling"]
    subjects: int
    effect: float
    offset: float
    share_of_cohorts: float = 0.2

    @property
    def kinds(self) -> list[str]:
        planted = "an effect" if self.effect else "an offset" if self.offset else "nothing"
        return [planted, f"labels by {self.level}", f"{self.shape} labels, {self.subjects} people"]


SCENARIOS: dict[str, dict[str, Any]] = {
    "nothing": {},
    "offset": {"offset": 1},
    "fast drift": {"drift": 3, "drift_ar": 0.6},
    "slow drift": {"drift": 1, "drift_ar": 0.99, "recordings_a_class": 2},
    "effect 1": {"effect": 1},
    "effect 3": {"effect": 3},
    "personal effect": {"personal": 1},
    "effect 2 and offset": {"effect": 2, "offset": 1},
}
LEVELS = ("subject", "recording")
SIZES = ((12, False), (12, True), (36, False))


def _case(scenario: str, level: str, subjects: int, note: str = "", **more: Any) -> Case:
    given = SCENARIOS.get(scenario, {}) | more | {"level": level, "subjects": subjects}
    given.setdefault("kinds", [note or scenario])
    return Case(scenario=f"{scenario}, {note}" if note else scenario, **given)


def _cases() -> list[Case]:
    cases = [
        _case(
            scenario,
            level,
            subjects,
            is_unequal=is_unequal,
            kinds=[
                f"{scenario}, by {level}",
                f"{scenario}, {subjects} people" + ", unequal" * is_unequal,
            ],
        )
        for scenario, level, (subjects, is_unequal) in product(SCENARIOS, LEVELS, SIZES)
    ]
    few = ("nothing", "effect 1", "effect 2 and offset")
    smaller: dict[str, dict[str, Any]] = {
        "three classes": {"classes": 3, "share_of_cohorts": 0.25},
        "two draws": {"draws": 2},
        "saved predictions": {"from_saved_predictions": True},
    }
    for scenario, level, (note, more) in product(few, LEVELS, smaller.items()):
        cases.append(_case(scenario, level, 12, note, **more))
    for scenario in (*few, "fast drift", "personal effect"):
        cases.append(_case(scenario, "trial", 12, share_of_cohorts=0.2, kinds=["labels by trial"]))
    for level in LEVELS:
        cases.append(_case("strong offset", level, 12, offset=5))
        cases.append(_case("effect 8", level, 12, effect=8))
        cases.append(_case("effect 4 and offset", level, 12, effect=4, offset=0.7))
    for subjects in (12, 36):
        cases.append(_case("personal effect of length 1", "recording", subjects, personal=20**-0.5))
    for scenario, effect in (("stimuli", 0), ("effect 2 and stimuli", 2)):
        for stimuli in (6, 20):
            shown: dict[str, Any] = {"stimuli": stimuli, "stimulus_offset": 0.5, "offset": 0.5}
            shown |= {"effect": effect, "draws": 2, "kinds": [scenario]}
            cases.append(_case(f"{scenario} {stimuli}", "recording", 12, **shown))
    for real, subjects in (("eegmat", 36), ("adhd", 121)):
        more = {"real": real, "draws": 2, "kinds": ["coin flip"]}
        cases.append(_case(f"coin flip on {real.upper()}", "subject", subjects, **more))
    return cases


def name_of(case: Case) -> str:
    words = [*case.scenario.replace(",", "").lower().split(), "by", case.level, str(case.subjects)]
    return "-".join(words + ["unequal"] * case.is_unequal)


CASES = {name_of(case): case for case in _cases()}
REAL_CASES = {
    f"real-{real}-{model}-{subjects}": RealCase(
        real=real, model=model, subjects=subjects, share_of_cohorts=share
    )
    for real in ("adhd", "dementia")
    for model, share in (("logistic", 0.5), ("svm", 0.25), ("forest", 0.25))
    for subjects in (12, 24)
}
RANDOM_PARTS = [f"random-designs-{part}" for part in range(10)]
QUESTIONS = {
    **{
        f"questions-{confound}-and-effect-{effect}-{subjects}": Question(
            subjects=subjects, effect=effect, confound=confound
        )
        for confound in ("age", "site")
        for effect, subjects in ((0, 24), (0, 60), (2, 60))
    },
    **{
        f"questions-effect-{effect}-{patients}-of-{subjects}-{draws}-draws": Question(
            subjects=subjects, effect=effect, patients=patients / subjects, draws=draws
        )
        for effect in (0, 1.5)
        for patients, subjects, draws in ((6, 12, 10), (18, 36, 10), (18, 36, 1), (5, 40, 10))
    },
}
NUMBER_CASES = {
    f"number-{shape}-{scenario}-by-{level}-{subjects}": NumberCase(
        level=level, shape=shape, subjects=subjects, effect=effect, offset=offset
    )
    for scenario, effect, offset in (
        ("nothing", 0, 0),
        ("offset", 0, 1),
        ("effect-and-offset", 1, 0.5),
    )
    for level in ("subject", "recording", "window")
    for shape, subjects in (("normal", 12), ("skewed", 36), ("ceiling", 36))
}
STUDY_PARTS = [f"studies-{part}" for part in range(20)]
POWER_PARTS = {f"power-{people}-{part}": people for people in (12, 24, 40) for part in range(2)}
JOBS = [*STUDY_PARTS, *POWER_PARTS, *CASES, *RANDOM_PARTS, *REAL_CASES, *QUESTIONS, *NUMBER_CASES]


def real_data(name: str) -> str | None:
    """The key under `validation` that names the results which this job reads."""
    case = CASES.get(name) or REAL_CASES.get(name)
    return case.real if case else None


def chosen(settings: Validation) -> list[str]:
    """A case on real features needs the result folder of an earlier run on that data."""
    return [
        name
        for name in JOBS
        if settings.cases.search(name) and getattr(settings, real_data(name) or "cohorts")
    ]


def job_of(name: str, cohorts: int) -> dict[str, Any]:
    """The task and its arguments. For each of `cohorts`, there are 30 studies and 2 designs."""
    if name in STUDY_PARTS:
        studies = 30 * cohorts // len(STUDY_PARTS)
        return {"task": "validation.claims", "name": name, "cohorts": studies}
    if people := POWER_PARTS.get(name):
        return {"task": "validation.power", "name": name, "people": people, "cohorts": cohorts}
    if name in RANDOM_PARTS:
        designs = 2 * cohorts // len(RANDOM_PARTS)
        return {"task": "validation.random_designs", "name": name, "designs": designs}
    tables: dict[str, Any] = {
        "listed": CASES,
        "real_people": REAL_CASES,
        "questions": QUESTIONS,
        "numbers": NUMBER_CASES,
    }
    task, case = next((task, table[name]) for task, table in tables.items() if name in table)
    return {"task": f"validation.{task}", "name": name, "case": case, "cohorts": cohorts}

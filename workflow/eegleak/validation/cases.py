"""The cases of the validation, by name. Every start of the workflow reads this.

Sizes are in SDs of the noise, on each of 20 features. `effect` is the distance between the class
means. `offset`, `personal`, `stimulus_offset` and `drift` are SDs on each feature. `share` is that
of validation.cohorts which a case gets.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from eegleak.claims import EXTERNAL, NEW_SITES, NEXT_SESSION, SAME_SESSION, Claim
from eegleak.config.schema import Validation


@dataclass(frozen=True)
class ListedCase:
    """One thing is planted, or else the features are `real` and each person's label a coin flip."""

    level: str = "subject"
    subjects: int = 12
    is_unequal: bool = False
    effect: float = 0
    offset: float = 0
    personal: float = 0
    drift: float = 0
    drift_ar: float = 0
    recordings_a_class: int = 1
    stimuli: int = 0
    stimulus_offset: float = 0
    draws: int = 10
    from_saved_predictions: bool = False
    real: str | None = None
    share: float = 0.5
    kinds: tuple[str, ...] = ()


class RealCase(NamedTuple):
    """Small cohorts of real people. The `real` data set's other people give the truth."""

    real: str
    model: str
    subjects: int
    share: float


class QuestionCase(NamedTuple):
    """A cohort for reviewers' questions. A `confound` is in the signal and goes with the label.

    Without one, the model is compared with an equally good one, and decides for each person.
    """

    subjects: int
    effect: float
    confound: str | None = None
    patients: float = 0.5
    draws: int = 10


class NumberCase(NamedTuple):
    """A numeric label of about unit spread. `effect` is one feature's slope on it."""

    level: str
    shape: str
    subjects: int
    effect: float
    offset: float
    share: float = 0.2


class PowerCase(NamedTuple):
    subjects: int


# Studies and designs that are drawn at random have only a title.
Case = ListedCase | RealCase | QuestionCase | NumberCase | PowerCase | Claim | str
RANDOM_STUDIES, RANDOM_DESIGNS = "Random studies", "Random designs"

LEVELS = ("subject", "recording")
# Each has something to find. The random studies and designs cover the cohorts that have nothing.
SCENARIOS = {
    "offset": ListedCase(offset=1),
    "fast drift": ListedCase(drift=3, drift_ar=0.6),
    "slow drift": ListedCase(drift=1, drift_ar=0.99, recordings_a_class=2),
    "effect 1": ListedCase(effect=1),
    "personal effect": ListedCase(personal=1),
    "effect 2 and offset": ListedCase(effect=2, offset=1),
}
# Stronger than anything that is drawn at random.
EXTREMES = {
    "strong offset": ListedCase(offset=5),
    "effect 8": ListedCase(effect=8),
    "effect 4 and offset": ListedCase(effect=4, offset=0.7),
}


def _listed() -> Iterator[tuple[str, ListedCase]]:
    """Each with its scenario."""
    for (name, case), level in product(SCENARIOS.items(), LEVELS):
        for people, unequal in ((12, False), (12, True), (36, False)):
            size = f"{people} people, unequal" if unequal else f"{people} people"
            kinds = f"{name}, by {level}", f"{name}, {size}"
            yield name, replace(case, level=level, subjects=people, is_unequal=unequal, kinds=kinds)
    for name, level in product(("nothing", "effect 1", "effect 2 and offset"), LEVELS):
        case = replace(SCENARIOS.get(name, ListedCase()), level=level)
        yield f"{name} two draws", replace(case, draws=2, kinds=("two draws",))
        saved = replace(case, from_saved_predictions=True, kinds=("saved predictions",))
        yield f"{name} saved predictions", saved
    for name in ("effect 1", "effect 2 and offset", "fast drift", "personal effect"):
        yield name, replace(SCENARIOS[name], level="trial", share=0.2, kinds=("labels by trial",))
    for (name, case), level in product(EXTREMES.items(), LEVELS):
        yield name, replace(case, level=level, kinds=(name,))
    for name, people in product(["personal effect of length 1"], (12, 36)):
        yield name, ListedCase("recording", people, personal=20**-0.5, kinds=(name,))
    shown = ListedCase("recording", offset=0.5, stimulus_offset=0.5, draws=2)
    for (name, effect), count in product((("stimuli", 0), ("effect 2 and stimuli", 2)), (6, 20)):
        yield f"{name} {count}", replace(shown, effect=effect, stimuli=count, kinds=(name,))
    for real, people in (("eegmat", 36), ("adhd", 121)):
        flipped = ListedCase(subjects=people, real=real, draws=2, kinds=("coin flip",))
        yield f"coin flip on {real}", flipped


def _cases() -> Iterator[tuple[str, Case]]:
    """A case's name seeds its cohorts, so a new name gives other numbers."""
    for part in range(20):
        yield f"studies-{part}", RANDOM_STUDIES
    for claim, part in product((NEW_SITES, EXTERNAL, NEXT_SESSION, SAME_SESSION), range(4)):
        yield f"claim-{claim.name}-{part}", claim
    for people, part in product((12, 24, 40), range(2)):
        yield f"power-{people}-{part}", PowerCase(people)
    for scenario, case in _listed():
        name = f"{scenario.replace(' ', '-')}-by-{case.level}-{case.subjects}"
        yield f"{name}-unequal" if case.is_unequal else name, case
    for part in range(10):
        yield f"random-designs-{part}", RANDOM_DESIGNS
    models = {"logistic": 0.5, "svm": 0.25, "forest": 0.25}
    for real, model, people in product(("adhd", "dementia"), models, (12, 24)):
        yield f"real-{real}-{model}-{people}", RealCase(real, model, people, models[model])
    for confound, (size, people) in product(("age", "site"), ((0, 24), (0, 60), (2, 60))):
        name = f"questions-{confound}-and-effect-{size}-{people}"
        yield name, QuestionCase(people, size, confound)
    for effect in (0, 1.5):
        for patients, people, draws in ((6, 12, 10), (18, 36, 10), (18, 36, 1), (5, 40, 10)):
            name = f"questions-effect-{effect}-{patients}-of-{people}-{draws}-draws"
            yield name, QuestionCase(people, effect, None, patients / people, draws)
    planted = {"nothing": (0, 0.0), "offset": (0, 1.0), "effect-and-offset": (1, 0.5)}
    shapes = {"normal": 12, "skewed": 36, "ceiling": 36}
    for scenario, level, shape in product(planted, (*LEVELS, "window"), shapes):
        name = f"number-{shape}-{scenario}-by-{level}-{shapes[shape]}"
        yield name, NumberCase(level, shape, shapes[shape], *planted[scenario])


CASES = dict(_cases())


def real_data(name: str) -> str | None:
    """The key under `validation` that names the results which this case reads."""
    return getattr(CASES.get(name), "real", None)


def chosen(settings: Validation) -> list[str]:
    """A case on real features needs the result folder of an earlier run on that data."""
    return [
        name
        for name in CASES
        if settings.cases.search(name) and getattr(settings, real_data(name) or "cohorts")
    ]

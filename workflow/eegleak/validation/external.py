"""Designs drawn at random for the claim on an external cohort.

Each design trains one model. Its truth is what that model scores on many fresh external people.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from eegleak.core.design import Design
from eegleak.external import fit, scores
from eegleak.external.overlap import Sample, compared
from eegleak.fitting.learner import Learner
from eegleak.scoring.predictions import Predictions
from eegleak.scoring.scores import person_scores
from eegleak.statistics.intervals import estimate
from eegleak.validation import trial
from eegleak.validation.random_studies import MAKERS, quick_predictor
from eegleak.validation.trial import Trial

COHORTS, FEATURES, STRANGERS = 10, 12, 3000


@dataclass
class Setting:
    """Sizes are in SDs of a window's noise. `classes` is 0 for a number.

    The external cohort has the share `kept` of the effect, and its features are moved by `shift`.
    Its numeric labels are higher by `older`.
    """

    classes: int
    is_by_person: bool
    effect: float
    kept: float
    shift: np.ndarray
    older: float
    identity: float
    is_unequal: bool
    trained_on: int
    people: int

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Self:
        is_clean, classes = rng.random() < 0.35, rng.choice([2, 2, 3, 0])
        return cls(
            classes,
            is_by_person=rng.random() < 0.6,
            effect=rng.choice([0, 1, 2, 3]),
            kept=1 if is_clean else rng.choice([0, 0.5, 1]),
            shift=(0 if is_clean else rng.choice([0.3, 1])) * rng.normal(size=FEATURES),
            older=0 if is_clean or classes else rng.choice([0, 1]),
            identity=rng.choice([0.5, 1]),
            is_unequal=rng.random() < 0.5,
            trained_on=rng.choice([20, 40, 60]),
            people=rng.choice([8, 12, 20, 36, 60]),
        )

    def kinds(self) -> list[str]:
        return [
            f"{self.people} people",
            f"{self.classes} classes" if self.classes else "numbers",
            "one label a person" if self.is_by_person else "several labels a person",
            "unequal windows" if self.is_unequal else "equal windows",
            "shifted" if self.shift.any() else "clean",
            f"effect {self.effect * self.kept:g}",
            *([f"clean, effect {self.effect}, {self.people} people"] * (not self.shift.any())),
        ]

    def cohort(self, rng: np.random.Generator, people: int, is_external: bool = True) -> Sample:
        each = 1 if self.is_by_person else self.classes or 3
        sizes = rng.lognormal(1.4, 0.8 * self.is_unequal, people * each).astype(int) + 1
        recording = np.repeat(np.arange(people * each), sizes)
        person, effect = recording // each, self.effect * (self.kept if is_external else 1)
        X = rng.normal(size=(len(person), FEATURES)) + is_external * self.shift
        X += self.identity * rng.normal(size=(people, FEATURES))[person]
        X += 0.3 * rng.normal(size=(people * each, FEATURES))[recording]
        if self.classes:
            labels: np.ndarray = recording % self.classes
            X += effect * np.eye(self.classes, FEATURES)[labels] / 2**0.5
        else:
            labels = rng.normal(size=people * each)[recording] + is_external * self.older
            X[:, 0] += effect * labels / 2
        about = {"subject": person, "recording": recording, "label": labels}
        windows = (
            pd.DataFrame(about).astype(str).assign(**{} if self.classes else {"label": labels})
        )
        return Sample(windows, Design.of(windows), pd.DataFrame(X))


def trials(rng: np.random.Generator) -> list[Trial]:
    setting, seed = Setting.drawn(rng), int(rng.integers(2**32))
    training = setting.cohort(rng, setting.trained_on, is_external=False)
    design, name = training.design, "logistic" if setting.classes else "ridge"
    X = training.features.to_numpy()
    learner = Learner(name, MAKERS[name](), X, design.truth, seed, weight=design.weight)
    refits = trial.refitted(design, quick_predictor(learner), seed, 3, with_gap=False)

    def predicted(other: Sample) -> Predictions:
        return fit.predicted(learner, design, other.features.to_numpy())[0]

    strangers = setting.cohort(rng, STRANGERS)
    truth = estimate(strangers.design, person_scores(strangers.design, predicted(strangers))[None])
    made = []
    for _ in range(COHORTS):
        other = setting.cohort(rng, setting.people)
        found, _ = compared(training, other)
        score = scores.claimed(name, design, other.design, predicted(other), found, refits).external
        assert score
        own = Trial(kinds=setting.kinds(), estimate=score.value, intervals={"interval": score.ci})
        own.truth, is_above = truth.value, bool(score.above_chance)
        signs = {is_above, bool(score.is_above(design.chance)), (score.p or 1) <= 0.025}
        own.note(above_chance=is_above, untested=score.p is None, disagrees=len(signs) > 1)
        own.note(overlap=bool(score.in_both), lower=bool(score.is_lower))
        # A number can follow its label and still be predicted worse than by the training mean.
        has_effect = setting.effect * setting.kept and (setting.classes or truth.value > 0)
        own.allow(above_chance=has_effect, disagrees=False, overlap=False)
        own.allow(lower=setting.shift.any())
        made.append(own)
    return made

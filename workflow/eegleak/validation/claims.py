"""Designs drawn at random for the claims beyond new people.

Each design is run many times, and its truth is what its other runs scored on average.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import signal

from eegleak.analyses.verdict.decision import verdict
from eegleak.claims import NEW_SITES, NEXT_SESSION, Claim
from eegleak.core.claim_scores import ClaimScore
from eegleak.core.design import Design
from eegleak.core.errors import NotApplicable
from eegleak.fitting.learner import Learner
from eegleak.relabelling import chance
from eegleak.splits.protocols import make_folds
from eegleak.validation import trial
from eegleak.validation.random_studies import MAKERS, quick_predictor
from eegleak.validation.trial import Trial
from eegleak.within_person import scores as within
from eegleak.within_person.folds import Sittings

RUNS, FEATURES = 25, 8
Drawn = tuple[pd.DataFrame, np.ndarray]


@dataclass
class Setting:
    """Sizes are in SDs of the noise. `classes` is 0 for a number.

    `units` counts sites, or sessions of each person. `offset` is how far those differ in their
    features, and `variety` how far their effects differ. `trend` rises through every session.
    """

    claim: Claim
    classes: int
    effect: float
    people: int
    units: int
    offset: float
    variety: float
    drift: float
    trend: float
    order: str
    trials: int
    windows: int
    seed: int

    @classmethod
    def drawn(cls, claim: Claim, rng: np.random.Generator) -> Self:
        units = {NEW_SITES: (3, 16), NEXT_SESSION: (2, 7)}.get(claim, (1, 3))
        return cls(
            claim,
            classes=rng.choice([2, 2, 3, 0]),
            effect=rng.choice([0, 0, 1, 2]),
            people=rng.choice([1, 1, 1, 3, 6, 12]),
            units=int(rng.integers(*units)),
            offset=rng.choice([0, 0.5, 1]),
            variety=rng.choice([0, 0.3]),
            drift=rng.choice([0, 1, 2]),
            trend=rng.choice([0, 0, 2]),
            order=rng.choice(["shuffled", "shuffled", "uneven", "alternating"]),
            trials=rng.choice([12, 24, 48]),
            windows=rng.choice([1, 4, 12]),
            seed=int(rng.integers(2**32)),
        )

    def kinds(self) -> list[str]:
        kinds = [f"effect {self.effect}", f"{self.classes} classes" if self.classes else "numbers"]
        if self.claim.is_within_person:
            who = "one person" if self.people == 1 else "several people"
            kinds += [f"{self.order} trials", "drift" if self.drift or self.trend else "no drift"]
        else:
            who = "3 to 6 sites" if self.units <= 6 else "7 to 15 sites"
            kinds += ["uneven labels" if self.order == "uneven" else "even labels"]
        return [*kinds, who, f"{who}, effect {self.effect}"]

    def sessions(self, rng: np.random.Generator) -> Drawn:
        rows, place = self.trials * self.windows, np.arange(self.trials * self.windows)
        # An interval over stretches speaks only of the sessions at hand, so every run has those.
        is_fixed = self.people == 1 and self.units <= within.FEWEST_SESSIONS
        tables, features, of_sessions = (
            [],
            [],
            np.random.default_rng(self.seed) if is_fixed else rng,
        )
        for person in range(self.people):
            own = self._pattern(rng, self.people > 1)
            for session in range(self.units):
                labels = np.repeat(self._labels(rng, self.trials), self.windows)
                X = self._features(rng, labels, own)
                X += self.offset * of_sessions.normal(size=FEATURES)
                X[:, -1] += self.trend * place / rows
                about = {"subject": f"p{person:02}", "session": str(session + 1), "label": labels}
                tables.append(
                    pd.DataFrame(about | {"trial": place // self.windows, "onset": place})
                )
                features.append(X)
        return pd.concat(tables, ignore_index=True), np.vstack(features)

    def sites(self, rng: np.random.Generator) -> Drawn:
        """One label a person, at sites of unequal size."""
        tables, features = [], []
        for site in range(self.units):
            people = int(np.clip(rng.lognormal(2.3, 0.6), 4, 40))
            person = np.repeat(np.arange(people), 3)
            labels = self._labels(rng, people)[person]
            X = self._features(rng, labels, self._pattern(rng, True))
            X += 0.5 * rng.normal(size=(people, FEATURES))[person]
            about = {"subject": [f"s{site:02}p{own:02}" for own in person], "site": f"s{site:02}"}
            tables.append(pd.DataFrame(about | {"label": labels, "onset": np.arange(len(X))}))
            features.append(X + self.offset * rng.normal(size=FEATURES))
        return pd.concat(tables, ignore_index=True), np.vstack(features)

    def _labels(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Uneven labels lean to another side at each site and in each session."""
        if not self.classes:
            return rng.normal(size=count) + (self.order == "uneven") * rng.normal()
        labels = np.arange(count) % self.classes
        if self.order == "uneven":
            labels[count // 2 :] = rng.integers(self.classes)
        return labels if self.order == "alternating" else rng.permutation(labels)

    def _pattern(self, rng: np.random.Generator, varies: bool) -> np.ndarray:
        return self.effect * (
            np.eye(3, FEATURES) + varies * self.variety * rng.normal(size=(3, FEATURES))
        )

    def _features(
        self, rng: np.random.Generator, labels: np.ndarray, pattern: np.ndarray
    ) -> np.ndarray:
        noise, steps = rng.normal(size=(2, len(labels), FEATURES))
        if self.claim.is_within_person:
            memory = 0.8 ** (1 / self.windows)
            noise += self.drift * signal.lfilter([(1 - memory**2) ** 0.5], [1, -memory], steps, 0)
        return noise + (
            pattern[labels] / 2**0.5 if self.classes else labels[:, None] * pattern[0] / 2
        )


def trials(claim: Claim, rng: np.random.Generator) -> list[Trial]:
    setting, made = Setting.drawn(claim, rng), []
    scores = [score for _ in range(RUNS) if (score := _scored(setting, rng))]
    total = sum(score.value for score in scores)
    for score in scores if len(scores) > RUNS // 2 else ():
        own = Trial(kinds=setting.kinds(), estimate=score.value, intervals={"interval": score.ci})
        own.truth = (total - score.value) / (len(scores) - 1)
        own.note(above_chance=bool(score.above_chance), untested=score.p is None)
        own.allow(above_chance=setting.effect)
        made.append(own)
    return made


def _scored(setting: Setting, rng: np.random.Generator) -> ClaimScore | None:
    claim, seed = setting.claim, int(rng.integers(2**32))
    windows, X = setting.sessions(rng) if claim.is_within_person else setting.sites(rng)
    if setting.classes:
        windows["label"] = windows["label"].astype(str)
    windows = windows.assign(recording=windows.get("session", ""), duration=1.0)
    design, name = (
        Design.of(windows, True, gap_windows=4),
        "logistic" if setting.classes else "ridge",
    )
    learner = Learner(name, MAKERS[name](), X, design.truth, seed, weight=design.weight)
    try:
        if claim.is_within_person:
            sittings = Sittings(design, windows)
            return within.score(claim, sittings, sittings.parts(claim), learner, 1, quick_predictor)
        predict = quick_predictor(learner)
        refits = trial.refitted(design, predict, seed, 2, with_gap=False)
        (refits.harder[claim],) = predict([make_folds(design, claim.protocol, {}, seed)])
    except NotApplicable:
        return None
    test = chance.tested(design, learner, trial.FOLDS)
    return verdict(design, replace(refits, predictions=[]), name, test=test).new_sites

"""Study designs drawn at random, so that the validation meets cohorts that nobody chose.

Strengths are in SDs of the noise, as in the listed cases.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eegleak.core.design import Design
from eegleak.validation.simulation import FEATURES, GAP_WINDOWS, drift, of_recordings, shifts

FEWEST_PEOPLE, MOST_PEOPLE = 6, 120
DRIFT_AR = 0.6
WINDOWS_A_TRIAL = 3
MISSING_CLASS = 0.25
PEOPLE_FOR_PREVALENCE = 400


@dataclass
class Shape:
    """A design, and what is planted in it. Many cohorts can be drawn from one."""

    people: int
    level: str
    class_sizes: np.ndarray
    windows: int
    windows_differ: bool
    shares_differ: bool
    classes_missing: bool
    episodes: int
    sessions: int
    family_size: int
    effect: float
    offset: float
    personal: float
    session_offset: float
    drift: float

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Self:
        def sometimes(chance: float, low: float, high: float) -> float:
            return float(rng.uniform(low, high) * (rng.random() < chance))

        def spread_over(low: int, high: int) -> int:
            return round(np.exp(rng.uniform(np.log(low), np.log(high))))

        people = spread_over(FEWEST_PEOPLE, MOST_PEOPLE)
        level = str(rng.choice(["subject", "subject", "recording", "trial", "episode"]))
        family_size = int(rng.choice([1, 1, 1, 2, 3])) if people >= 12 else 1
        classes = int(rng.choice([2, 2, 2, 3, 3, 5]))
        if level == "subject":
            classes = min(classes, max(2, people // family_size // 3))
        is_even, is_within = rng.random() < 0.4, level != "subject"
        sessions = int(rng.choice([1, 1, 2, 3]))
        return cls(
            people=people,
            level=level,
            class_sizes=np.ones(classes) if is_even else np.exp(rng.uniform(-3, 0, classes)),
            windows=max(spread_over(8, 100), 6 * classes * sessions * is_within),
            windows_differ=rng.random() < 0.5,
            shares_differ=is_within and rng.random() < 0.5,
            classes_missing=is_within and rng.random() < 0.3,
            episodes=int(rng.choice([1, 2, 3, 6])),
            sessions=sessions,
            family_size=family_size,
            effect=sometimes(0.5, 0.5, 3),
            offset=sometimes(0.6, 0.2, 2),
            personal=sometimes(0.25, 0.2, 1) * is_within,
            session_offset=sometimes(0.3, 0.2, 1) * (sessions > 1),
            drift=sometimes(0.3, 0.5, 2),
        )

    @property
    def classes(self) -> int:
        return len(self.class_sizes)

    @property
    def spread(self) -> float:
        """The SD of a stranger's window around the mean of its class."""
        parts = [1, self.offset, self.personal / np.sqrt(2), self.session_offset, self.drift]
        return float(np.linalg.norm(parts))

    def kinds(self) -> list[str]:
        """The kinds of design that this one belongs to."""
        fewest = np.bincount(self._family_labels()).min() if self.level == "subject" else np.inf
        belongs = {
            f"labels by {self.level}": True,
            "6 to 11 people": self.people < 12,
            "12 to 39 people": 12 <= self.people < 40,
            "40 to 120 people": self.people >= 40,
            f"{self.classes} classes" if self.classes < 3 else "3 to 5 classes": True,
            "unequal classes": np.ptp(self.class_sizes) > 0,
            "a class of 2 or 3 people or families": fewest <= 3,
            "a class of 4 to 6 people or families": 3 < fewest <= 6,
            "shares differ by person": self.shares_differ,
            "people lack classes": self.classes_missing,
            "under 20 windows a person": self.windows < 20,
            "windows differ by person": self.windows_differ,
            "one episode a class": self.level == "episode" and self.episodes == 1,
            "several sessions": self.sessions > 1,
            "families": self.family_size > 1,
        }
        return [kind for kind, is_member in belongs.items() if is_member]

    def cohort(self, rng: np.random.Generator) -> tuple[Design, np.ndarray]:
        """The design, and features as (windows, features)."""
        family = self._family
        recordings = [
            (person, session, labels)
            for person, shares in enumerate(self._shares(family, rng))
            for session, labels in self._recordings(shares, rng)
        ]
        design = of_recordings([(person, labels) for person, _, labels in recordings], self.classes)
        y, subject, recording = design.y, design.subject, design.recording
        group, session = family[subject], np.array([own for _, own, _ in recordings])[recording]
        design = replace(design, group=group, session=session, gap=GAP_WINDOWS)
        if self.level == "trial":  # every recording is a whole number of trials long
            design = replace(design, trial=np.arange(len(y)) // WINDOWS_A_TRIAL)
        X = rng.standard_normal((len(y), FEATURES))
        X[np.arange(len(y)), y] += self.effect / np.sqrt(2)
        X += self.offset * (shifts(rng, subject) + shifts(rng, group)) / np.sqrt(2)
        X += self.personal * (shifts(rng, subject, y) + shifts(rng, group, y)) / 2
        X += self.session_offset * shifts(rng, subject, session)
        if self.drift:
            X += self.drift * drift(design, DRIFT_AR, rng)
        return design, X

    def prevalence(self, rng: np.random.Generator) -> np.ndarray:
        """The mean share of each class in people of this design."""
        counts = np.array(
            [
                sum(np.bincount(own, minlength=self.classes) for _, own in self._recordings(s, rng))
                for _ in range(1 + PEOPLE_FOR_PREVALENCE // self.people)
                for s in self._shares(self._family, rng)
            ]
        )
        return (counts / counts.sum(axis=1, keepdims=True)).mean(axis=0)

    @property
    def _family(self) -> np.ndarray:
        return np.arange(self.people) % (self.people // self.family_size)

    def _family_labels(self) -> np.ndarray:
        """Two families for each class, and the rest by the classes' sizes."""
        rest = self.people // self.family_size - 2 * self.classes
        ends = np.cumsum(self.class_sizes) / self.class_sizes.sum()
        others = np.searchsorted(ends, (np.arange(rest) + 0.5) / max(rest, 1))
        return np.r_[np.arange(2 * self.classes) % self.classes, others]

    def _shares(self, family: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each person's class shares, as (people, classes)."""
        if self.level == "subject":
            return np.eye(self.classes)[self._family_labels()[family]]
        shares = np.tile(self.class_sizes, (self.people, 1))
        shares *= np.exp(self.shares_differ * rng.standard_normal(shares.shape))
        lacks = (rng.random(shares.shape) < MISSING_CLASS * self.classes_missing) & (
            family[:, None] >= 3
        )
        shares[lacks & ~lacks.all(axis=1, keepdims=True)] = 0
        return shares / shares.sum(axis=1, keepdims=True)

    def _recordings(
        self, shares: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[int, np.ndarray]]:
        """One person's recordings, each as its session and its windows' labels."""
        windows = self.windows / self.sessions * np.exp(0.6 * self.windows_differ * rng.normal())
        step = WINDOWS_A_TRIAL if self.level == "trial" else 1
        for session in range(self.sessions):
            own = shares * np.exp(0.4 * self.shares_differ * rng.standard_normal(self.classes))
            sizes = np.ceil(own / own.sum() * windows / step).astype(int)
            if self.level == "trial":
                trials = rng.permutation(np.repeat(np.arange(self.classes), sizes))
                yield session, np.repeat(trials, step)
            elif self.level == "episode":
                yield session, self._episodes(sizes, rng)
            else:
                yield from ((session, np.full(n, label)) for label, n in enumerate(sizes) if n)

    def _episodes(self, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Episodes of unequal length, set down anywhere in a background of the first class."""
        pieces = [np.zeros(1, int)] * sizes[0] + [
            np.full(length, label)
            for label in range(1, self.classes)
            for length in rng.multinomial(sizes[label], rng.dirichlet([2] * self.episodes))
        ]
        return np.concatenate([pieces[index] for index in rng.permutation(len(pieces))])

"""Small studies drawn at random, with what their people share and what may pass for an effect.

Strengths are in SDs of the noise. Each factor is drawn by itself, so that kinds of design overlap.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import signal, special

from eegleak.core.design import Design, codes, crosstab, first_of
from eegleak.validation.simulation import design_of, shifts

FEATURES = 12
# For each cause that may be planted: the threat that names it, and its line of the checklist.
CAUSES = {
    "curved age": ("label_follows_covariate", "confounds"),
    "older patients": ("label_follows_covariate", "confounds"),
    "uneven sites": ("label_follows_site", "confounds"),
    "batches": ("label_follows_site", "confounds"),
    "enrolled twice": ("lookalike_subjects", "relatives"),
    "missing cells": ("label_follows_missing", "missing"),
    "order": ("label_follows_order", "order"),
}
# These would bring a model the same score on real strangers, so that score is no false alarm.
CARRIES_OVER = ("curved age", "older patients", "missing cells", "order")
# What a study holds, and how often. A clean one has an effect, two covariates and three sites.
# Causes that seldom bring a score above chance are drawn more often.
PLANTED = {"nothing": 5.5, "effect": 1.0, "clean": 1.0, **dict.fromkeys(CAUSES, 1.0)}
PLANTED |= {"uneven sites": 1.7, "batches": 1.3, "missing cells": 1.5, "order": 0.8}
RELATIVES = ("none", "families", "matched pairs", "undeclared pairs")
SLOW_AR = 0.8
MOST_TRIES = 20


class SimulatedCohort(NamedTuple):
    design: Design
    X: np.ndarray
    covariates: pd.DataFrame

    @property
    def can_be_held_out(self) -> bool:
        has_class = crosstab(self.design.group, self.design.y, len(self.design.classes)) > 0
        return bool(has_class.sum(axis=0).min() >= 2)


@dataclass
class Study:
    """With one class, the label is a number. `sites` holds the offset of each."""

    planted: str
    model: str
    people: int
    level: str
    windows: int
    windows_differ: bool
    class_sizes: np.ndarray
    is_skewed: bool
    shares_differ: bool
    relatives: str
    sites: np.ndarray
    effect: float
    offset: float
    personal: float
    strength: float
    direction: np.ndarray

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Self:
        """Some designs leave a rare class with nobody, whatever cohort is drawn, and are none."""
        while True:
            study = cls._any(rng)
            if any(study._people(study.people, rng).can_be_held_out for _ in range(MOST_TRIES)):
                return study

    @classmethod
    def _any(cls, rng: np.random.Generator) -> Self:
        def one_of(chances: dict[str, float]) -> str:
            weights = np.array(list(chances.values()))
            return str(rng.choice(list(chances), p=weights / weights.sum()))

        planted = one_of(PLANTED)
        is_cause = planted in CAUSES
        levels = {"subject": 3.0 * (planted != "order"), "recording": 1, "trial": 1, "episode": 1}
        level = "subject" if is_cause and planted != "order" else one_of(levels)
        people = 2 * round(np.exp(rng.uniform(np.log(10 if is_cause else 4), np.log(36))))
        classes = int(rng.choice([1, 2, 2, 3 if people >= 12 else 2]))
        relatives = "none"
        if people >= 12 and planted in ("nothing", "effect"):
            pairs = 3 if level == "subject" and classes == 2 else 0
            relatives = one_of(dict(zip(RELATIVES, (2, 1, pairs, pairs), strict=True)))
        few, many = int(rng.integers(2, 5)), int(rng.integers(6, 15))
        sites = {"clean": 3, "uneven sites": few, "batches": many}
        count = min(sites.get(planted, rng.choice([1, 1, 2, 4])), people // 2)
        # A rare third class could get no batch at all.
        is_even = rng.random() < 0.5 or "pairs" in relatives or (planted, classes) == ("batches", 3)
        is_svm = planted == "nothing" and classes > 1 and rng.random() < 0.18
        return cls(
            planted=planted,
            model="ridge" if classes == 1 else "svm" if is_svm else "logistic",
            people=people,
            level=level,
            windows=int(rng.integers(4, 11) if level == "subject" else rng.integers(12, 25)),
            windows_differ=rng.random() < 0.5,
            class_sizes=np.ones(classes) if is_even else np.exp(rng.uniform(-1.8, 0, classes)),
            is_skewed=not is_even,
            shares_differ=level != "subject" and rng.random() < 0.5,
            relatives=relatives,
            sites=rng.uniform(0.5, 1.5) * rng.standard_normal((count, FEATURES)) * (count > 1),
            effect=rng.uniform(0.5, 3) * (planted in ("effect", "clean")),
            offset=rng.uniform(0.2, 1.5 if planted == "nothing" else 0.7) * (rng.random() < 0.8),
            personal=rng.uniform(0.3, 1.5)
            * (level != "subject" and not is_cause and rng.random() < 0.5),
            strength=rng.uniform(),
            direction=rng.choice([-1.0, 1.0], FEATURES) / np.sqrt(FEATURES),
        )

    @property
    def classes(self) -> int:
        return len(self.class_sizes)

    def kinds(self) -> list[str]:
        belongs = {
            f"labels by {self.level}": True,
            "8 to 15 people": self.people < 16,
            "16 to 35 people": 16 <= self.people < 36,
            "36 to 72 people": self.people >= 36,
            "numbers" if self.classes == 1 else f"{self.classes} classes": True,
            "skewed numbers" if self.classes == 1 else "unequal classes": self.is_skewed,
            "shares differ by person": self.shares_differ,
            "windows differ by person": self.windows_differ,
            "personal effects": self.personal > 0,
            "families": self.relatives == "families",
            "matched pairs": "pairs" in self.relatives,
            "several sites": len(self.sites) > 1,
            "SVM": self.model == "svm",
            self.planted: self.planted in (*CAUSES, "clean"),
        }
        return [kind for kind, is_member in belongs.items() if is_member]

    def cohort(self, rng: np.random.Generator, people: int = 0) -> SimulatedCohort:
        """One in which every class can be held out. More `people` serve as strangers."""
        while True:
            made = self._people(people or self.people, rng)
            if made.can_be_held_out:
                return made

    def _people(self, people: int, rng: np.random.Generator) -> SimulatedCohort:
        is_twice = self.planted == "enrolled twice"
        kin = np.arange(people) // (1 + (self.relatives != "none" or is_twice))
        site = kin % len(self.sites)
        sizes = self.windows * np.exp(0.4 * self.windows_differ * rng.standard_normal(people))
        subject = np.repeat(np.arange(people), np.maximum(sizes.round(), 3).astype(int))
        start = np.arange(len(subject)) - first_of(subject)[subject]
        along = (start + 0.5) / np.bincount(subject)[subject]
        recording = codes(subject, (4 * along).astype(int) * (self.level == "recording"))
        rank = self._ranks(kin, site, subject, recording, along, rng)
        label = self._labels(rank)
        truth = label if self.classes == 1 else (label - label.mean()) / (label.std() or 1)

        of_each = partial(shifts, rng, features=FEATURES)
        X = rng.standard_normal((len(subject), FEATURES)) + self.sites[site[subject]]
        X += self.offset * (of_each(subject) + of_each(kin[subject])) / np.sqrt(2)
        if self.classes == 1:
            X[:, 0] += self.effect / 2 * label
            X += self.personal / 2 * of_each(kin[subject]) * label[:, None]
        else:
            X[np.arange(len(X)), label] += self.effect / np.sqrt(2)
            X += self.personal / np.sqrt(2) * of_each(kin[subject], label)
        age = self._ages(truth[first_of(subject)], rng)[subject]
        if is_twice:
            X += (1 + self.strength) * of_each(kin[subject])
        elif self.planted == "missing cells":
            # Skewed features, so that a linear model can see where the median was filled in.
            X = np.exp(X / X.std())
            missing = (0.3 + 0.5 * self.strength) * special.expit(3 * truth)
            X[rng.random(X.shape) < missing[:, None]] = np.nan
        else:
            seen = {"curved age": np.abs(age), "older patients": age, "order": 2 * along}
            X += 2.5 * np.outer(seen.get(self.planted, 0 * age), self.direction)
        design = replace(
            design_of(label, self.classes, subject, recording, start),
            group=kin[subject] if self.relatives in ("families", "matched pairs") else subject,
            site=site[subject] if len(self.sites) > 1 else None,
            trial=np.arange(len(X)) if self.level == "trial" and self.planted != "order" else None,
        )
        sex = np.array(["f", "m"])[rng.integers(2, size=people)][subject]
        return SimulatedCohort(
            design, X, pd.DataFrame({"age": (45 + 10 * age).round(), "sex": sex})
        )

    def _ranks(
        self,
        kin: np.ndarray,
        site: np.ndarray,
        subject: np.ndarray,
        recording: np.ndarray,
        along: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        """For each window, where its label lies among all labels, from 0 to 1."""
        own = rng.standard_normal(len(kin))[kin]
        by_site = special.ndtri((site + 0.5) / len(self.sites))
        if "pairs" in self.relatives:
            return (0.25 + np.arange(len(kin)) % 2 / 2)[subject]
        if self.planted == "batches":
            own = by_site + 0.1 * own * (self.classes == 1)
        elif self.planted == "uneven sites":
            pull = 0.6 + self.strength
            own = (own + pull * by_site) / np.hypot(1, pull * by_site.std())
        elif self.relatives == "families" and self.classes == 1:
            own = 0.8 * own + 0.6 * rng.standard_normal(len(kin))
        if self.level == "subject":
            return special.ndtr(own)[subject]
        within = rng.standard_normal(len(subject))
        if self.planted == "order":  # most people go through the labels in one order
            is_usual = (rng.random(len(kin)) < 0.85 + 0.3 * self.strength)[subject]
            along = (np.floor(4 * along) + 0.5) / 4 if self.level == "recording" else along
            within = special.ndtri(np.where(is_usual, along, 1 - along))
        elif self.level == "recording":
            quarter = rng.random((len(kin), 4)).argsort(axis=1)[subject, (4 * along).astype(int)]
            within = special.ndtri((quarter + rng.random(len(subject))[recording]) / 4)
        elif self.level == "episode":
            within = signal.lfilter([np.sqrt(1 - SLOW_AR**2)], [1, -SLOW_AR], within)
        between = self.shares_differ * (0.7 if self.classes == 1 else 0.4)
        return special.ndtr(between * own[subject] + np.sqrt(1 - between**2) * within)

    def _labels(self, rank: np.ndarray) -> np.ndarray:
        if self.classes > 1:
            return np.searchsorted(np.cumsum(self.class_sizes)[:-1] / self.class_sizes.sum(), rank)
        return np.exp(0.7 * special.ndtri(rank)) if self.is_skewed else special.ndtri(rank)

    def _ages(self, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """In SDs, for people whose labels are given in SDs."""
        age = rng.standard_normal(len(truth))
        if self.planted == "older patients":
            return age + (0.5 + 0.5 * self.strength) * truth
        if self.planted == "curved age":
            return age * np.exp((0.4 + 0.4 * self.strength) * np.clip(truth, -1.5, 1.5))
        return age

"""Sum a script's scores up as it would: one result for each line and model, with its chance."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from eegleak.tracing.findings.judging import Judgement
from eegleak.tracing.record.events import Score
from eegleak.tracing.record.rows import RowSet, row_set, union
from eegleak.tracing.record.scores import MAIN_METRICS

FIXED_CHANCE = {"roc_auc": 0.5, "r2": 0.0, "kappa": 0.0, "mcc": 0.0}


@dataclass
class Summed:
    """`key` is the same in every run of a script, whatever the labels."""

    key: str
    scores: list[Score]
    how: str
    value: float
    chance: float | None


def chance(scores: list[Score]) -> float | None:
    """What always giving the same answer would score, on the labels that were tested.

    Folds of one data set share that answer, or a fold of one patient would have a chance of 1.
    """
    metric = scores[0].metric
    if metric not in ("accuracy", "balanced_accuracy"):
        return FIXED_CHANCE.get(metric)
    data_sets: list[tuple[RowSet, Counter[Any]]] = []
    for score in scores:
        if score.true is None:
            return None
        counts = Counter(score.true.tolist())
        rows = union(test.rows | test.fit.rows for test in score.tests)
        shares: Any = Counter()
        for label, count in counts.items():
            shares[label] = count / len(score.true) if metric == "accuracy" else 1 / len(counts)
        for others, theirs in data_sets:
            if others & rows:
                rows, shares = rows | others, shares + theirs
        data_sets = [it for it in data_sets if not it[0] & rows] + [(rows, shares)]
    return sum(max(shares.values()) for _, shares in data_sets) / len(scores)


def results(judgement: Judgement) -> list[Summed]:
    """In the order in which the script finished them."""
    series: dict[str, list[Score]] = {}
    for score in judgement.scores:
        if score.metric in MAIN_METRICS and chance([score]) is not None:
            lines = "<".join(map(str, score.place.callers))
            key = f"{lines} {score.fit.name} {score.metric}"
            series[key] = [*series.pop(key, []), score]

    def rank(score: Score) -> tuple[bool, int]:
        return not score.by_script, MAIN_METRICS.index(score.metric)

    best: dict[Any, tuple[bool, int]] = {}
    for scores in series.values():
        for test in (test for score in scores for test in score.tests):
            best[test] = min(best.get(test, rank(scores[0])), rank(scores[0]))
    return [
        _summed(key, scores, any(t in judgement.best_kept for s in scores for t in s.tests))
        for key, scores in series.items()
        if any(best[test] == rank(score) for score in scores for test in score.tests)
    ]


def reported(every: list[Summed]) -> Summed | None:
    """The last, never the highest: the best of several models lies above chance by luck."""
    real = [it for it in every if "Dummy" not in it.scores[0].fit.name] or every
    return max(reversed(real), key=lambda it: it.scores[0].by_script, default=None)


def _summed(key: str, scores: list[Score], keeps_best: bool) -> Summed:
    by_fit: dict[Any, list[Score]] = {}
    for score in scores:
        by_fit.setdefault(score.fit, []).append(score)
    # One model on the same rows again is a later epoch. Other rows are a further batch.
    epochs = [_rounds(own) for own in by_fit.values()]
    if any(len(own) > 1 for own in epochs):
        folds = [max(own, key=_pooled) if keeps_best else own[-1] for own in epochs]
        how = "best" if keeps_best else "last"
    else:
        folds, how = [own[0] for own in epochs], "mean" if len(epochs) > 1 else "single"
        rounds = _rounds([fold[0] for fold in folds])
        if keeps_best and len(rounds) > 1:
            best = max(rounds, key=lambda own: np.mean([score.value for score in own]))
            folds, how = [[score] for score in best], "best"
    kept = [score for fold in folds for score in fold]
    return Summed(key, kept, how, float(np.mean([_pooled(fold) for fold in folds])), chance(kept))


def _rounds(scores: list[Score]) -> list[list[Score]]:
    """Cut wherever rows are tested again."""
    rounds: list[list[Score]] = []
    seen = 0
    for score in scores:
        rows = union(t.rows for t in score.tests) if score.ids is None else row_set(score.ids)
        if rows & seen or not rounds:
            rounds.append([])
            seen = 0
        rounds[-1].append(score)
        seen |= rows
    return rounds


def _pooled(batches: list[Score]) -> float:
    weights = [1 if score.true is None else len(score.true) for score in batches]
    return float(np.average([score.value for score in batches], weights=weights))

"""Record a script's scores, each with the tests whose predictions it was computed from."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from eegleak.tracing.labels import (
    MOST_CLASSES,
    Labels,
    RowLabels,
    are_classes,
    as_array,
    as_labels,
    translation,
)
from eegleak.tracing.record.events import Fitting, Gap, Score, Test
from eegleak.tracing.record.ledger import Ledger
from eegleak.tracing.record.rows import RowSet, members, row_set, size, union
from eegleak.tracing.scope import Place

OF_CLASSES = {
    "accuracy_score": "accuracy",
    "balanced_accuracy_score": "balanced_accuracy",
    "roc_auc_score": "roc_auc",
    "f1_score": "f1",
    "precision_score": "precision",
    "recall_score": "recall",
    "cohen_kappa_score": "kappa",
    "matthews_corrcoef": "mcc",
    "average_precision_score": "average_precision",
    # An accuracy can be read from each of these.
    "classification_report": "accuracy",
    "confusion_matrix": "accuracy",
    "precision_recall_fscore_support": "accuracy",
}
OF_NUMBERS = {"r2_score": "r2", "mean_squared_error": "mse", "mean_absolute_error": "mae"}
# Those with a chance level, in the order in which they stand for a model.
MAIN_METRICS = ("accuracy", "balanced_accuracy", "roc_auc", "r2")
TRAINING_BATCHES_KEPT = 20_000
EARLIER_PREDICTIONS_TRIED = 30
VOTES_A_PERSON = 10
FEWEST_RESAMPLES = 20
UNSEEN = "this scores predictions that watch did not see being made"


@dataclass(eq=False)
class Prediction:
    """What a model gave for some rows. It belongs to no test if they were being trained on."""

    tests: list[Test]
    ids: np.ndarray
    output: np.ndarray
    labels: np.ndarray | None = None

    @cached_property
    def decisions(self) -> np.ndarray:
        return decisions(self.output)

    def __getitem__(self, at: np.ndarray) -> Prediction:
        labels = None if self.labels is None else self.labels[at]
        return Prediction(self.tests, self.ids[at], self.output[at], labels)


class ScoreLog:
    def __init__(self, ledger: Ledger, gaps: list[Gap]) -> None:
        self.ledger, self.gaps, self.labels = ledger, gaps, Labels(ledger)
        self.computed: list[Score] = []
        self.count = 0  # of the calls that predicted anything
        # By line and model, the latest last.
        self.streams: dict[Any, deque[Prediction]] = {}
        # A network's batch is known to be a test only once no gradient has come back through it.
        self.is_waiting = False
        self._put_off: list[tuple[Any, ...]] = []

    def predicted(
        self, tests: list[Test], ids: np.ndarray, output: Any, place: Place
    ) -> Prediction | None:
        self.count += 1
        values = as_array(output)
        if values is None or len(values) != len(ids) or values.size > MOST_CLASSES * len(ids):
            return None
        made = Prediction(tests, ids, values.reshape(len(ids), -1))
        key = place.callers, tests[0].fit.name if tests else None, made.output.shape[1]
        stream = self.streams.pop(key, deque(maxlen=None if tests else TRAINING_BATCHES_KEPT))
        stream.append(made)
        self.streams[key] = stream
        return made

    def tested(self, test: Test, ids: np.ndarray, output: Any, labels: Any) -> Prediction | None:
        """Keep a test's predictions, and their labels, which may be out of reach later."""
        if made := self.predicted([test], ids, output, test.place):
            known = as_labels(labels, len(ids))
            made.labels = self.labels.of(ids, test.fit) if known is None else known
            test.has_labels |= known is not None
        return made

    def note(self, test: Test, metric: str, value: Any, ids: np.ndarray, labels: Any) -> None:
        """A score that a library computed for one test."""
        self._add(Score(metric, float(value), test.place, [test], as_labels(labels), None, ids))

    def _add(self, score: Score) -> None:
        for test in score.tests:
            rows = test.rows if score.ids is None else row_set(score.ids) & test.rows
            test.compared = max(test.compared, rows, key=size)
            test.has_labels = True
        if score.tests and np.isfinite(score.value):
            self.computed.append(score)

    def of(self, scored: dict[Test, RowSet]) -> list[Score]:
        """The scores of these tests: the script's own, or else an accuracy or R²."""
        by_test = self._by_test()
        own = [it for it in self.computed if _is_of(it, scored) and self._is_explained(it)]
        for score in own:
            parts = by_test.get(score.tests[0]) if score.predicted is None else None
            if parts and score.true is not None and len(parts[-1].ids) == len(score.true):
                output = parts[-1].output
                if score.metric in ("roc_auc", "r2"):
                    score.predicted = output[:, -1]
                else:
                    score.predicted = self._as_classes(output, score.true, score.fit)
        with_chance = {test for it in own if it.metric in MAIN_METRICS for test in it.tests}
        others = [test for test in scored if test in by_test and test not in with_chance]
        by_hand = (self._by_hand(test, scored[test], _joined(by_test[test])) for test in others)
        every = [*own, *filter(None, by_hand)]
        return sorted(every, key=lambda score: max(test.call for test in score.tests))

    def _by_test(self) -> dict[Test, list[Prediction]]:
        """Labelled predictions, of one kind for each test."""
        by_test: dict[Test, list[Prediction]] = {}
        for stream in self.streams.values():
            parts: dict[Test, list[Prediction]] = {}
            for made in stream:
                if made.tests and made.labels is not None:
                    parts.setdefault(made.tests[0], []).append(made)
            by_test = {**parts, **by_test}
        return by_test

    def _by_hand(self, test: Test, rows: RowSet, made: Prediction) -> Score | None:
        made = made[np.isin(made.ids, members(rows)) | (made.ids < 0)]
        true, output = made.labels, made.output
        assert true is not None
        if (predicted := self._as_classes(output, true, test.fit)) is not None:
            metric, value = "accuracy", np.mean(true == predicted)
        elif output.shape[1] == 1 and true.dtype.kind in "iuf" and true.std() > 0:
            predicted = output.ravel()
            metric, value = "r2", 1 - np.mean((true - predicted) ** 2) / true.var()
        else:
            return None
        return Score(metric, float(value), test.place, [test], true, predicted, made.ids, False)

    def _as_classes(self, output: np.ndarray, true: np.ndarray, fit: Fitting) -> np.ndarray | None:
        taught = self.labels.taught(fit)
        classes = np.unique(taught.labels if taught else true)
        if not are_classes(true) or not are_classes(classes):
            return None
        decided, width = decisions(output), output.shape[1]
        if width == 1 and (output.dtype.kind != "f" or (output == output.round()).all()):
            return decided if (decided.dtype.kind in "US") == (true.dtype.kind in "US") else None
        if len(classes) == max(width, 2):
            return classes[decided]
        # A test may lack some classes, but a much wider output is features.
        are_numbered = true.dtype.kind in "biuf" and 0 <= true.min() <= true.max() < max(width, 2)
        return decided if are_numbered and width <= true.max() + 6 else None

    def metric(self, name: str, true: Any, output: Any, result: Any, place: Place) -> None:
        """The script called this function of scikit-learn's."""
        true, output = as_labels(true), as_array(output)
        if true is not None and output is not None:
            self._put_off.append((name, true, output, result, place))
        if not self.is_waiting:
            self.go_on()

    def go_on(self) -> None:
        """Record the scores that waited for their batches."""
        waited, self._put_off, self.is_waiting = self._put_off, [], False
        for score in waited:
            self._record(*score)

    def _record(self, name: str, true: Any, output: Any, result: Any, place: Place) -> None:
        metric = {**OF_CLASSES, **OF_NUMBERS}[name]
        predicted = decisions(output.reshape(len(true), -1))
        made, is_exact = self._source(true, predicted)
        if not is_exact and name in OF_CLASSES and output.size == len(true):
            swapped, is_exact = self._source(predicted, true)
            if is_exact:  # the script gave the predictions first
                made, true, predicted = swapped, predicted, true
        if made is None:
            is_baseline = len(np.unique(predicted)) == 1
            candidates = self._candidates(len(true))
            if is_baseline or any(_is_merged(it, true, predicted) for it in candidates):
                return
        tests = made.tests if made else self._latest_round()
        if not tests:
            if made is None and name in OF_CLASSES:
                self.gaps.append(Gap(place, UNSEEN))
            return
        is_read_off = metric == "accuracy" and name != "accuracy_score"
        value = np.mean(true == predicted) if is_read_off else np.mean(result)
        if metric == "accuracy" and value > 1:  # a count
            value /= len(true)
        if (name in OF_NUMBERS or "auc" in name) and output.size == len(true):
            predicted = output.ravel()
        ids = made.ids if made and len(made.ids) else None
        self._add(Score(metric, float(value), place, tests, true, predicted, ids))
        if made and ids is not None and made.labels is None:
            known = RowLabels(ids, true)
            for part in self._parts_of(tests):
                part.labels = known.of(part.ids) if part.labels is None else part.labels

    def _parts_of(self, tests: list[Test]) -> Iterator[Prediction]:
        for stream in self.streams.values():
            for made in reversed(stream):
                if not made.tests or made.tests[0] not in tests:
                    break
                yield made

    def _source(self, true: np.ndarray, predicted: np.ndarray) -> tuple[Prediction | None, bool]:
        """The predictions that these came from, and whether they are the very same.

        If they were averaged or cut at another threshold, the latest for these labels will do.
        """
        likely = None
        for made in self._candidates(len(true)):
            fits = made.labels is None or translation(made.labels, true)
            if translation(made.decisions, predicted):
                if fits:
                    return made, True
                likely = likely or made
            elif fits and (made.tests or made.labels is not None):
                likely = likely or made
        return likely, False

    def _candidates(self, count: int) -> Iterator[Prediction]:
        """Runs of one line's predictions with so many rows, in each order that they may have."""
        for stream in reversed(list(self.streams.values())):
            for parts in islice(_runs(stream, count), EARLIER_PREDICTIONS_TRIED):
                made = _joined(parts)
                yield made
                if len(made.tests) > 1:  # folds, put back into the table's order
                    known = RowLabels(made.ids, made.ids)
                    views = self.ledger.views
                    orders = [it.ids for it in self.labels.given] + [v.trace.ids for v in views]
                    for ids in {o.tobytes(): o for o in orders if len(o) == count}.values():
                        if known.of(ids) is not None:
                            yield replace(made[known.positions(ids)], ids=ids)
            last = stream[-1]
            if len(last.tests) == 1 and len(last.ids) > count:  # all rows, of which the new count
                new = ~np.isin(last.ids, members(last.tests[0].fit.rows))
                if new.sum() == count:
                    yield last[new]

    def _latest_round(self) -> list[Test]:
        """The last line's tests, back to one whose rows it tested again."""
        for stream in reversed(list(self.streams.values())):
            tests: list[Test] = []
            rows = 0
            for test in dict.fromkeys(test for made in reversed(stream) for test in made.tests):
                if test.rows & rows:
                    break
                tests, rows = [test, *tests], rows | test.rows
            if tests:
                return tests
        return []

    def _is_explained(self, score: Score) -> bool:
        """Decisions that no model gave may be votes over a test's rows, or one person's part."""
        if score.ids is not None or score.true is None:
            return True
        rows, count = union(test.rows for test in score.tests), len(score.true)
        people = [own for own in self.ledger.people.values() if own & rows]
        most = VOTES_A_PERSON * len(people) if people else size(rows)
        return count <= min(most, size(rows) / 2) or any(size(it & rows) == count for it in people)

    def unseen(self) -> list[Gap]:
        """A line that scores one test over and over resamples it, as for an interval."""
        unexplained: Counter[Any] = Counter(
            (score.place, *score.tests)
            for score in self.computed
            if score.metric in OF_CLASSES.values() and not self._is_explained(score)
        )
        return [
            Gap(key[0], UNSEEN) for key, count in unexplained.items() if count < FEWEST_RESAMPLES
        ]


def decisions(output: np.ndarray) -> np.ndarray:
    """Classes from a table of labels, probabilities or logits."""
    if output.shape[1] > 1:
        return output.argmax(1)
    values = as_labels(output)
    assert values is not None
    if values.dtype.kind != "f" or (values == values.round()).all():
        return values
    return (values > (0.5 if 0 <= values.min() <= values.max() <= 1 else 0)).astype(int)


def _is_of(score: Score, scored: dict[Test, RowSet]) -> bool:
    """A score on all rows, where only the new ones count, is no test score."""
    if not all(test in scored for test in score.tests):
        return False
    if score.ids is None or len(score.tests) > 1:
        return True
    return not row_set(score.ids) & ~scored[score.tests[0]]


def _is_merged(made: Prediction, true: np.ndarray, predicted: np.ndarray) -> bool:
    """Whether these are its labels and its decisions, as for one class against the rest."""
    return made.labels is not None and all(
        len(set(zip(ours.tolist(), theirs.tolist()))) == len(np.unique(ours))
        for ours, theirs in ((made.labels, true), (made.decisions, predicted))
    )


def _runs(stream: deque[Prediction], count: int) -> Iterator[list[Prediction]]:
    parts, total = [], 0
    for made in reversed(stream):
        parts.append(made)
        total += len(made.ids)
        if total == count:
            yield parts[::-1]
        if total >= count:
            parts, total = [], 0


def _joined(parts: list[Prediction]) -> Prediction:
    if len(parts) == 1:
        return parts[0]
    labels = [made.labels for made in parts if made.labels is not None]
    return Prediction(
        list(dict.fromkeys(test for made in parts for test in made.tests)),
        np.concatenate([made.ids for made in parts]),
        np.concatenate([made.output for made in parts]),
        np.concatenate(labels) if len(labels) == len(parts) else None,
    )

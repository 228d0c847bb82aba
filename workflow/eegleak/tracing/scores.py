"""Record a script's scores, each with the tests whose predictions it was computed from."""

from __future__ import annotations

from collections import Counter, deque
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from eegleak.tracing.events import Fit, Score, Test
from eegleak.tracing.labels import (
    MOST_CLASSES,
    Labelled,
    Labels,
    are_classes,
    as_array,
    as_labels,
    translation,
)
from eegleak.tracing.patching import Patches, argument
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.rows import RowSet, members, row_set, size, union
from eegleak.tracing.scope import Place, here

if TYPE_CHECKING:
    from collections.abc import Iterator

    from eegleak.tracing.patching import Function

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


class Scores:
    def __init__(self, recorder: Recorder, wants_predictions: bool) -> None:
        self.recorder, self.labels = recorder, Labels(recorder.ledger)
        self.computed: list[Score] = []
        self.wants_predictions = wants_predictions
        self.count = 0  # of the calls that predicted anything
        # By line and model, the latest last.
        self.streams: dict[Any, deque[Prediction]] = {}
        # A network's batch is known to be a test only once no gradient has come back through it.
        self.is_waiting = False
        self._put_off: list[tuple[Any, ...]] = []

    def install(self, patches: Patches) -> None:
        names = (*OF_CLASSES, *OF_NUMBERS)
        patches.functions("sklearn.metrics", {name: partial(self._metric, name) for name in names})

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

    def tested(
        self, test: Test, ids: np.ndarray, output: Any, labels: Any = None
    ) -> Prediction | None:
        """Keep a test's predictions, and their labels, which may be out of reach later."""
        if made := self.predicted([test], ids, output, test.place):
            known = as_labels(labels)
            is_known = known is not None and len(known) == len(ids)
            made.labels = known if is_known else self.labels.of(ids, test.fit)
            test.has_labels |= is_known
        return made

    def add(self, score: Score) -> None:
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
                score.predicted = self._predicted(score, parts[-1].output)
        with_chance = {
            test for score in own if score.metric in MAIN_METRICS for test in score.tests
        }
        others = {test: rows for test, rows in scored.items() if test not in with_chance}
        every = own + list(self._by_hand(others, by_test))
        return sorted(every, key=lambda score: max(test.call for test in score.tests))

    def _predicted(self, score: Score, output: np.ndarray) -> np.ndarray | None:
        assert score.true is not None
        if score.metric in ("roc_auc", "r2"):
            return output[:, -1]
        return _as_classes(output, score.true, self._classes(score.tests[0].fit, score.true))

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

    def _by_hand(
        self, scored: dict[Test, RowSet], by_test: dict[Test, list[Prediction]]
    ) -> Iterator[Score]:
        for test in filter(by_test.__contains__, scored):
            made = _joined(by_test[test])
            assert made.labels is not None
            kept = np.isin(made.ids, members(scored[test])) | (made.ids < 0)
            true, output = made.labels[kept], made.output[kept]
            predicted = _as_classes(output, true, self._classes(test.fit, true))
            if predicted is not None:
                metric, value = "accuracy", np.mean(true == predicted)
            elif output.shape[1] == 1 and true.dtype.kind in "iuf" and true.std() > 0:
                predicted = output.ravel()
                metric, value = "r2", 1 - np.mean((true - predicted) ** 2) / true.var()
            else:
                continue
            ids = made.ids[kept]
            yield Score(metric, float(value), test.place, [test], true, predicted, ids, False)

    def _classes(self, fit: Fit, true: np.ndarray) -> np.ndarray:
        known = [it.labels for it in self.labels.given if it.taught is fit]
        return np.unique(known[0] if known else true)

    def _metric(self, name: str, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return function(*args, **kwargs)
        with self.recorder.inside():
            result = function(*args, **kwargs)
        with self.recorder.guarded():
            true = as_labels(argument(args, kwargs, 0, "y_true", "y1"))
            output = as_array(argument(args, kwargs, 1, "y_pred", "y_score", "y2"))
            self._put_off.append((name, true, output, result, here()))
            if not self.is_waiting:
                self.go_on()
        return result

    def go_on(self) -> None:
        """Record the scores that waited for their batches."""
        waited, self._put_off, self.is_waiting = self._put_off, [], False
        for score in waited:
            self._record(*score)

    def _record(self, name: str, true: Any, output: Any, result: Any, place: Place) -> None:
        if true is None or output is None:
            return
        metric = {**OF_CLASSES, **OF_NUMBERS}[name]
        predicted = decisions(output.reshape(len(true), -1))
        made, is_exact = self._source(true, predicted)
        if not is_exact and name in OF_CLASSES and output.size == len(true):
            swapped, is_exact = self._source(predicted, true)
            if is_exact:  # the script gave the predictions first
                made, true, predicted = swapped, predicted, true
        if made is None and len(np.unique(predicted)) == 1:
            return  # a baseline
        if made is None and any(
            _is_merged(it, true, predicted) for it in self._candidates(len(true))
        ):
            return  # one class against the rest, of a test that is known
        tests = made.tests if made else self._latest_round()
        if not tests:
            if made is None and name in OF_CLASSES:
                self.recorder.lost.append((place, UNSEEN))
            return
        is_read_off = metric == "accuracy" and name != "accuracy_score"
        value = np.mean(true == predicted) if is_read_off else np.mean(result)
        if metric == "accuracy" and value > 1:  # a count
            value /= len(true)
        if (name in OF_NUMBERS or "auc" in name) and output.size == len(true):
            predicted = output.ravel()
        ids = made.ids if made and len(made.ids) else None
        self.add(Score(metric, float(value), place, tests, true, predicted, ids))
        if made and ids is not None and made.labels is None:
            known = Labelled(ids, true)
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
            fits = made.labels is None or _agree(made.labels, true)
            if _agree(made.decisions, predicted):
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
                    known = Labelled(made.ids, made.ids)
                    views = self.recorder.ledger.views
                    orders = [it.ids for it in self.labels.given] + [v.trace.ids for v in views]
                    for ids in {o.tobytes(): o for o in orders if len(o) == count}.values():
                        if known.of(ids) is not None:
                            yield _picked(made, known.positions(ids), ids)
            last = stream[-1]
            if len(last.tests) == 1 and len(last.ids) > count:  # all rows, of which the new count
                new = ~np.isin(last.ids, members(last.tests[0].fit.rows))
                if new.sum() == count:
                    yield _picked(last, new, last.ids[new])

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
        people = [own for own in self.recorder.ledger.people.values() if own & rows]
        most = VOTES_A_PERSON * len(people) if people else size(rows)
        return count <= min(most, size(rows) / 2) or any(size(it & rows) == count for it in people)

    def unseen(self) -> list[tuple[Place, str]]:
        """A line that scores one test over and over resamples it, as for an interval."""
        unexplained: Counter[Any] = Counter(
            (score.place, *score.tests)
            for score in self.computed
            if score.metric in OF_CLASSES.values() and not self._is_explained(score)
        )
        return [(key[0], UNSEEN) for key, times in unexplained.items() if times < FEWEST_RESAMPLES]


def decisions(output: np.ndarray) -> np.ndarray:
    """Classes from a table of labels, probabilities or logits."""
    if output.shape[1] > 1:
        return output.argmax(1)
    values = as_labels(output)
    assert values is not None
    if values.dtype.kind != "f" or (values == values.round()).all():
        return values
    return (values > (0.5 if 0 <= values.min() <= values.max() <= 1 else 0)).astype(int)


def _as_classes(output: np.ndarray, true: np.ndarray, classes: np.ndarray) -> np.ndarray | None:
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


def _is_of(score: Score, scored: dict[Test, RowSet]) -> bool:
    """A score on all rows, where only the new ones count, is no test score."""
    if not all(test in scored for test in score.tests):
        return False
    if score.ids is None or len(score.tests) > 1:
        return True
    return not row_set(score.ids) & ~scored[score.tests[0]]


def _agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
    return translation(ours, theirs) is not None


def _is_merged(made: Prediction, true: np.ndarray, predicted: np.ndarray) -> bool:
    """Whether these are its labels and its decisions, with some classes taken together."""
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


def _picked(made: Prediction, at: np.ndarray, ids: np.ndarray) -> Prediction:
    return Prediction(
        made.tests, ids, made.output[at], None if made.labels is None else made.labels[at]
    )

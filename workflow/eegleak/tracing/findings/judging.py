"""Decide which of a script's tests were fair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from eegleak.tracing import source_code
from eegleak.tracing.record.events import Choice, Fitting, Gap, Routes, Score, Test
from eegleak.tracing.record.recorder import Recorder
from eegleak.tracing.record.rows import RowSet, size, union
from eegleak.tracing.scope import Place

# A script that predicts less of its data than this with a last model only shows some examples.
LEAST_SCORED = 0.1
# A line that predicts no more rows than this, and scores none, shows how the model is used.
MOST_SHOWN = 5
# The odd filled-in or unclear row is nobody's. So few do not hide how people were split.
MOST_STRANGERS = 0.02
MAY_BE_THE_RESULT = (
    "the people who are tested here are also in training. That is a leak if this is the score that "
    "you report, and not that of the later test on new people"
)


@dataclass
class Fault:
    """One kind of fault at one line, summed over the folds in which it occurs."""

    code: str
    fit: Fitting
    tested_at: Place
    rows: RowSet = 0
    of_rows: RowSet = 0
    people: set[str] = field(default_factory=set)
    of_people: set[str] = field(default_factory=set)
    times: int = 0
    # What the scores on the tested rows chose, if anything.
    choice: Choice | None = None

    @property
    def is_leak(self) -> bool:
        if self.code == "test_set_reused":
            return self.choice is not None
        return self.fit.saw_labels is not False

    @property
    def at(self) -> Place:
        if self.code != "test_set_reused":
            return self.fit.place
        return self.choice.place if self.choice else self.tested_at


@dataclass
class Judgement:
    # Those of a suspected fit are faults only if the script chose its columns by it.
    faults: list[Fault]
    # In validation sets within the training data, which a later test makes harmless.
    inner_faults: list[Fault]
    gaps: list[Gap]
    # The tests that count, each with its rows, and those of which the script keeps the best.
    scored: dict[Test, RowSet]
    best_kept: set[Test]
    scores: list[Score] = field(default_factory=list)


def judge(recorder: Recorder, tests_from: int = 0, gaps_from: int = 0) -> Judgement:
    with recorder.guarded():
        recorder.catch_up()
    scored = _scored(recorder, [test for test in recorder.tests[tests_from:] if test.rows])
    everything = union(scored.values())
    gaps = list(_gaps(recorder, scored))
    inner = {test for test in scored if _is_inner(recorder, test, scored, everything)}
    # A search whose scores the script never reads only picks the settings of a last model.
    unread = {test for test in scored if not test.is_read}
    if len(unread) < len(scored):
        inner |= unread
    outer = {test: rows for test, rows in scored.items() if test not in inner}
    best_kept = {test for test in outer if test.epochs > 1 and _chosen(test, outer[test])}
    faults = _faults(recorder, outer)
    faults += _reuse(outer, scored, source_code.keeps_best(recorder.files), best_kept)
    # The script's own `fit` was given tested rows, and what it did with them is unknown.
    doubts = [fault for fault in faults if fault.choice and not fault.choice.how]
    gaps += [Gap(it.at, f"{it.fit.name}.fit was also given rows that are tested") for it in doubts]
    faults = [fault for fault in faults if fault not in doubts]
    inner_faults = _faults(recorder, {test: scored[test] for test in scored if test in inner})
    if not any(it.is_leak for it in faults) and not _only_validates(inner - unread, outer):
        unfair = {it.tested_at for it in inner_faults if it.code == "subject_in_training"}
        gaps += [Gap(place, MAY_BE_THE_RESULT) for place in unfair]
    judgement = Judgement(faults, inner_faults, gaps, outer, best_kept)
    with recorder.guarded():
        judgement.scores = recorder.scores.of(outer)
    gaps += recorder.gaps[gaps_from:]
    return judgement


def _only_validates(inner: set[Test], outer: dict[Test, RowSet]) -> bool:
    """Whether later tests are seen to give the result, so that these are only steps towards it."""
    if inner and not any(test.has_labels for test in outer):
        return False
    # One score of a finished model has chosen nothing.
    fits = {test.fit for test in inner}
    is_final = len(fits) == 1 and fits <= {test.fit for test in outer}
    return not is_final or any(fit.in_batches or fit.validated for fit in fits)


def _scored(recorder: Recorder, tests: list[Test]) -> dict[Test, RowSet]:
    """The tests that stand for a score on new data, each with its rows.

    Honest scripts also print a training score, or predict with a last model fitted on all rows.
    """
    scored, within = {}, []
    by_line: dict[Place, RowSet] = defaultdict(int)
    for test in tests:
        by_line[test.place] |= test.rows
    for test in tests:
        is_few = size(by_line[test.place]) <= MOST_SHOWN and not test.compared
        if is_few and not test.is_fold and test.rows not in recorder.test_sides:
            continue
        trained = test.fit.rows & ~recorder.ledger.synthetic
        new = test.rows & ~test.fit.rows
        covers_training = size(test.rows & trained) >= 0.9 * size(trained) > 0
        if test.is_fold:
            scored[test] = test.rows
        elif not new:
            within.append((test, covers_training))
        elif not covers_training:
            scored[test] = test.rows
        elif any(it.fit is test.fit and it.is_apart and not new & ~it.rows for it in tests):
            continue  # a training score, with the rows that the library kept for validation
        elif size(test.compared) >= 0.9 * size(test.rows) and not any(
            it.rows & new and it.is_apart for it in tests
        ):
            scored[test] = test.rows  # the only score is one of trained and new rows together
        elif new := new & ~test.fit.carried:
            scored[test] = new
    tested_fits = {test.fit for test in scored}
    trained = union(test.fit.rows for test in tests)
    data = recorder.ledger.owned | union(it for it in recorder.ledger.sources if it & trained)
    # Rows from elsewhere that are never scored may be made up, or have no labels.
    has_new_rows = any(t.is_read and (t.has_labels or t.rows & data) for t in scored)
    held_out = recorder.test_sides | set(scored.values())
    for test, covers_training in within:
        was_held_out = test.rows in held_out and test.rows != test.fit.rows
        if test.fit.in_batches and not test.fit.tests:
            continue
        if has_new_rows and test.fit in tested_fits and (covers_training or not was_held_out):
            continue
        least = LEAST_SCORED * size(test.fit.rows)
        is_part = not covers_training and size(test.rows) >= least
        if was_held_out or (is_part and not test.fit.carried) or not has_new_rows:
            scored[test] = test.rows
    return scored


def _chosen(test: Test, rows: RowSet) -> list[Choice]:
    return [choice for choice in test.fit.choices if choice.rows & rows]


def _is_inner(recorder: Recorder, test: Test, scored: dict[Test, RowSet], every: RowSet) -> bool:
    """Whether a later test, of a model trained on this one's rows, uses none of this one's."""
    used = test.fit.rows | scored[test]
    if not every & ~used:
        return False
    real = test.fit.rows & ~recorder.ledger.synthetic
    sources = union(source for source in recorder.ledger.sources if source & used)
    same_fit = {other: rows for other, rows in scored.items() if other.fit is test.fit}
    last = max(other.call for other, rows in same_fit.items() if rows == scored[test])
    # Rows from elsewhere may be unlabelled ones, predicted after the score that counts.
    validates = test.is_fold or test.fit.in_batches

    def is_later(other: Test) -> bool:
        """Rows that a library validated on stay validation rows when they are scored again."""
        if other.fit is test.fit and test.fit.validated & (scored[test] | scored[other]):
            return not test.fit.validated & scored[other]
        return other.call > last

    # A fold's validation people are the next fold's too, and are no later test of this one.
    seen = union(rows for other, rows in same_fit.items() if other.call < test.call)
    return any(
        is_later(other)
        and not rows & (used if other.fit is test.fit else used | seen)
        and (rows & sources or ((validates or test.fit.validated) and other.has_labels))
        and size(other.fit.rows & real) * 2 > size(real)
        for other, rows in scored.items()
    )


def _faults(recorder: Recorder, scored: dict[Test, RowSet]) -> list[Fault]:
    faults: dict[tuple[str, Place, str, bool], Fault] = {}

    def fault(code: str, fit: Fitting, test: Test, rows: RowSet) -> Fault:
        key = code, fit.place, fit.name, fit.is_suspected
        found = faults.setdefault(key, Fault(code, fit, test.place))
        found.rows |= rows
        found.of_rows |= scored[test]
        return found

    people = recorder.ledger.people
    for test, rows in scored.items():
        fit = test.fit
        trained = fit.rows | fit.carried
        if rows & trained:
            fault("row_in_training", fit, test, rows & trained)
            for step in recorder.steps:
                if step.copied & rows & trained and not trained & ~step.rows:
                    fault("fitted_on_test_rows", step, test, step.rows & rows)
        tested = {name for name, own in people.items() if own & rows}
        if known := {name for name in tested if people[name] & trained}:
            found = fault("subject_in_training", fit, test, 0)
            found.people |= known
            found.of_people |= tested
        for choice in _chosen(test, rows):
            fault("test_set_reused", fit, test, choice.rows & rows).choice = choice
        for routes in fit.routes | test.routes:
            for step in _spoiled(routes, rows, trained):
                fault("fitted_on_test_rows", step, test, step.rows & rows)
    return list(faults.values())


def _spoiled(routes: Routes, tested: RowSet, trained: RowSet) -> list[Fitting]:
    """The steps that learned from tested rows, on the route that has the fewest such steps.

    Scaling the tested people by their own values, without labels, passes nothing to training.
    """
    spoiled = (
        [s for s in route if s.rows & tested and (s.saw_labels is not False or s.rows & trained)]
        for route in routes
    )
    return min(spoiled, key=len)


def _reuse(
    outer: dict[Test, RowSet], scored: dict[Test, RowSet], keeps_best: bool, best_kept: set[Test]
) -> Iterator[Fault]:
    """Lines that test one kind of model again and again. Adds to `best_kept`."""
    by_line = defaultdict(list)
    for test in outer:
        by_line[test.place, test.place.callers, test.fit.name].append(test)
    for key, tests in by_line.items():
        first = tests[0]
        by_call: dict[int, RowSet] = defaultdict(int)
        for test in tests:
            by_call[test.call] |= outer[test]
        rows = union(by_call.values())
        uses = sum(map(size, by_call.values())) / size(rows)
        is_repeated = len(by_call) > 2 and uses >= 1.5
        if not is_repeated and max(first.candidates, first.epochs) < 2:
            continue
        # The best may be that of several kinds of model, or of other rows that are also watched.
        others = [test for test in scored if test.fit is first.fit and not scored[test] & rows]
        has_validation = sum(test.epochs for test in others) > 2
        is_alone = not has_validation and sum(other[:2] == key[:2] for other in by_line) == 1
        times = len(by_call) * max(first.candidates, first.epochs)
        found = Fault("test_set_reused", first.fit, first.place, rows, rows, times=times)
        if (first.candidates > 1 and first.is_read) or (keeps_best and is_alone):
            how = f"were scored {times} times, and the script keeps the best score"
            found.choice = Choice(rows, how, first.place)
            best_kept.update(tests)
        if not _chosen(first, rows) and (found.choice or is_repeated or first.candidates > 1):
            yield found


def _gaps(recorder: Recorder, scored: dict[Test, RowSet]) -> Iterator[Gap]:
    ledger = recorder.ledger
    data = ledger.owned | union(test.rows | test.fit.rows for test in recorder.tests)
    yield from recorder.weights.unseen(data or -1)
    for still_open in recorder.open_gaps:
        yield from still_open()
    if ledger.people:
        owned = ledger.owned | ledger.synthetic
        strangers: dict[tuple[Place, str], RowSet] = defaultdict(int)
        for test, rows in scored.items():
            used = test.fit.rows | rows
            is_few = size(used & ~owned) <= MOST_STRANGERS * size(used)
            if is_few and size(rows & ~owned) <= 3 * MOST_STRANGERS * size(rows):
                continue
            strangers[test.fit.place, f"{test.fit.name} was fitted"] |= test.fit.rows & ~owned
            strangers[test.place, f"{test.fit.name} was tested"] |= rows & ~owned
        for (place, what), rows in strangers.items():
            if rows:
                yield Gap(place, f"{what} on {size(rows):,} rows that match nobody's")
    # A step whose rows reach no model broke the trail, and may hide what it learned.
    used = union(test.fit.rows | rows for test, rows in scored.items())
    for step in recorder.steps if scored else ():
        is_loose = step.rows and not step.rows & used and step.rows.bit_length() < used.bit_length()
        if is_loose and step.saw_labels:
            yield Gap(step.place, f"the rows of {step.name} were not recognised in any later model")

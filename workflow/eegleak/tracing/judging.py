"""Decide which of a script's tests were fair."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import or_

from eegleak.tracing.events import Fit, Routes, Test
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.rows import RowSet
from eegleak.tracing.scope import Place

# A script that predicts less of its data than this with a last model only shows some examples.
LEAST_SCORED = 0.1


@dataclass
class Fault:
    """One kind of fault at one line, summed over the folds in which it occurs."""

    code: str
    fit: Fit
    tested_at: Place
    rows: RowSet = 0
    of_rows: RowSet = 0
    people: set[str] = field(default_factory=set)
    of_people: set[str] = field(default_factory=set)
    times: int = 0


@dataclass
class Judgement:
    faults: list[Fault]
    # In validation sets within the training data, which a later test makes harmless.
    inner_faults: list[Fault]
    lost: list[tuple[Place, str]]
    tests: int
    # Faults only if the script chose its columns by that fit.
    suspicions: list[Fault]


def judge(recorder: Recorder, tests: list[Test]) -> Judgement:
    scored = _scored(recorder, [test for test in tests if test.rows])
    everything = _union(scored.values())
    lost = list(_lost(recorder, scored))
    inner = {test for test in scored if _is_inner(recorder, test, scored, everything)}
    # A search whose scores the script never reads only picks the settings of a last model.
    unread = {test for test in scored if not test.is_read}
    inner |= unread if len(unread) < len(scored) else set()
    outer = {test: rows for test, rows in scored.items() if test not in inner}
    faults = _faults(recorder, outer) + list(_reuse(outer))
    inner_faults = _faults(recorder, {test: scored[test] for test in scored if test in inner})
    certain = [fault for fault in faults if not fault.fit.is_suspected]
    suspicions = [fault for fault in faults if fault.fit.is_suspected]
    return Judgement(certain, inner_faults, lost, len(outer), suspicions)


def _union(sets: Iterable[RowSet]) -> RowSet:
    return reduce(or_, sets, 0)


def _scored(recorder: Recorder, tests: list[Test]) -> dict[Test, RowSet]:
    """The tests that stand for a score on new data, each with its rows.

    Honest scripts also print a training score, or predict with a last model fitted on all rows.
    """
    scored, within = {}, []
    for test in tests:
        trained = test.fit.rows & ~recorder.ledger.synthetic
        new = test.rows & ~test.fit.rows
        covers_training = (test.rows & trained).bit_count() >= 0.9 * trained.bit_count() > 0
        if test.is_fold:
            scored[test] = test.rows
        elif not new:
            within.append((test, covers_training))
        elif not covers_training:
            scored[test] = test.rows
        elif new := new & ~test.fit.carried:
            scored[test] = new
    tested_fits = {test.fit for test in scored}
    has_new_rows = any(test.is_read for test in scored)
    held_out = recorder.test_sides | set(scored.values())
    for test, covers_training in within:
        if test.fit in tested_fits or (test.fit.in_batches and not test.fit.tests):
            continue
        least = LEAST_SCORED * test.fit.rows.bit_count()
        is_part = not covers_training and test.rows.bit_count() >= least
        was_held_out = test.rows in held_out and test.rows != test.fit.rows
        if was_held_out or (is_part and not test.fit.carried) or not has_new_rows:
            scored[test] = test.rows
    return scored


def _is_inner(recorder: Recorder, test: Test, scored: dict[Test, RowSet], every: RowSet) -> bool:
    """Whether a later test, of a model trained on this one's rows, uses none of this one's."""
    used = test.fit.rows | scored[test]
    if not every & ~used:
        return False
    real = test.fit.rows & ~recorder.ledger.synthetic
    sources = _union(source for source in recorder.ledger.sources if source & used)
    last = max(
        other.call for other in scored if other.fit is test.fit and scored[other] == scored[test]
    )
    # Rows from elsewhere may be unlabelled ones, predicted after the score that counts.
    validates = test.is_fold or test.fit.in_batches
    return any(
        other.call > last
        and not rows & used
        and (validates or rows & sources)
        and (other.fit.rows & real).bit_count() * 2 > real.bit_count()
        for other, rows in scored.items()
    )


def _faults(recorder: Recorder, scored: dict[Test, RowSet]) -> list[Fault]:
    faults: dict[tuple[str, Place, str, bool], Fault] = {}

    def fault(code: str, fit: Fit, test: Test, rows: RowSet) -> Fault:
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
        for routes in fit.routes | test.routes:
            for step in _spoiled(routes, rows, trained):
                fault("fitted_on_test_rows", step, test, step.rows & rows)
    return list(faults.values())


def _spoiled(routes: Routes, tested: RowSet, trained: RowSet) -> list[Fit]:
    """The steps that learned from tested rows, on the route that has the fewest such steps.

    Scaling the tested people by their own values, without labels, passes nothing to training.
    """
    spoiled = (
        [s for s in route if s.rows & tested and (s.saw_labels is not False or s.rows & trained)]
        for route in routes
    )
    return min(spoiled, key=len)


def _reuse(scored: dict[Test, RowSet]) -> Iterator[Fault]:
    by_line = defaultdict(list)
    for test in scored:
        by_line[test.place, test.place.callers].append(test)
    for tests in by_line.values():
        by_call: dict[int, RowSet] = defaultdict(int)
        for test in tests:
            by_call[test.call] |= scored[test]
        rows = _union(by_call.values())
        uses = sum(map(int.bit_count, by_call.values())) / rows.bit_count()
        times = len(by_call) * max(1, tests[0].candidates)
        if tests[0].candidates > 1 or (len(by_call) > 2 and uses >= 1.5):
            yield Fault("test_set_reused", tests[0].fit, tests[0].place, rows, times=times)


def _lost(recorder: Recorder, scored: dict[Test, RowSet]) -> Iterator[tuple[Place, str]]:
    ledger = recorder.ledger
    if ledger.people:
        owned = _union(ledger.people.values()) | ledger.synthetic
        strangers: dict[tuple[Place, str], RowSet] = defaultdict(int)
        for test, rows in scored.items():
            strangers[test.fit.place, f"{test.fit.name} was fitted"] |= test.fit.rows & ~owned
            strangers[test.place, f"{test.fit.name} was tested"] |= rows & ~owned
        for (place, what), rows in strangers.items():
            if rows:
                yield place, f"{what} on {rows.bit_count():,} rows that match nobody's"
        return
    # Without people, any rows may be new. But a step whose rows reach no model broke the trail.
    used = _union(test.fit.rows | rows for test, rows in scored.items())
    least = min((test.fit.rows.bit_count() for test in scored), default=0)
    lines = [step.place for step in recorder.steps]
    for step in recorder.steps if scored else ():
        is_loose = step.rows and not step.rows & used and step.rows.bit_length() < used.bit_length()
        is_large = step.rows.bit_count() >= least and lines.count(step.place) == 1
        if is_loose and (step.saw_labels or is_large):
            yield step.place, f"the rows of {step.name} were not recognised in any later model"

"""Start and stop watching. A process has one session at a time."""

from __future__ import annotations

import atexit
import sys
from pathlib import Path
from typing import Any

import numpy as np

from eegleak.core.errors import InputError
from eegleak.tracing.findings.account import Account, ScriptFinding, Whose
from eegleak.tracing.findings.judging import Judgement, judge
from eegleak.tracing.findings.wording import Wording
from eegleak.tracing.frameworks.boosters import Boosters
from eegleak.tracing.frameworks.estimators import Estimators
from eegleak.tracing.frameworks.keras_models import KerasModels
from eegleak.tracing.frameworks.pytorch import PyTorch
from eegleak.tracing.frameworks.scikit_learn import ScikitLearn
from eegleak.tracing.frameworks.workers import Workers
from eegleak.tracing.patching import Patches
from eegleak.tracing.people.names import SURE
from eegleak.tracing.people.neighbours import cuts
from eegleak.tracing.people.owners import Owners
from eegleak.tracing.record.recorder import Recorder
from eegleak.tracing.record.rows import RowSet, as_rows, members, size, union


class Session:
    current: Session | None = None

    def __init__(self, subject: str | None = None, wants_predictions: bool = False) -> None:
        self.wording = Wording(Path.cwd())
        self.recorder, self.patches = recorder, patches = Recorder(wants_predictions), Patches()
        self.ledger, self.people = recorder.ledger, Owners(recorder.ledger, subject)
        estimators = Estimators(recorder, patches)
        patches.every_class(
            estimators.visit, ScikitLearn(estimators).visit, KerasModels(recorder, patches).visit
        )
        Boosters(estimators)
        PyTorch(recorder, patches)
        Workers(recorder, patches)
        Session.current = self

    def declare(self, data: Any, subjects: Any, source: str = "eegleak.watch") -> None:
        rows = as_rows(data)
        if rows is None:
            raise InputError(
                "eegleak.watch: X must hold a row of numbers for each window, as an array, a "
                "DataFrame, a tensor or loaded Epochs."
            )
        people = np.asarray(subjects)
        if people.shape not in ((len(rows),), (len(rows), 1)):
            raise InputError(
                f"eegleak.watch: X has {len(rows)} rows, and subjects has the shape "
                f"{people.shape}. Give one id for each row."
            )
        names = people.ravel().astype(str)
        if people.dtype.kind not in "US" and np.isin(names, ["nan", "None", "<NA>", "NaT"]).any():
            raise InputError("eegleak.watch: some subjects are missing. Give one id for each row.")
        self.people.declare(rows, names, source)

    def judge(self, tests_from: int = 0, gaps_from: int = 0) -> Judgement:
        with self.recorder.guarded():
            self.recorder.catch_up()
            self.people.settle()
        return judge(self.recorder, tests_from, gaps_from)

    def strangers(self) -> RowSet:
        """The rows without a person, if finding theirs could change the account."""
        judgement = self.judge()
        used = self._used(judgement)
        strangers = used & ~self.ledger.owned
        is_settled = any(fault.code == "subject_in_training" for fault in judgement.faults)
        return 0 if is_settled and size(strangers) * 10 < size(used) else strangers

    def _used(self, judgement: Judgement) -> RowSet:
        tests = judgement.scored.items()
        used = union(rows | test.fit.rows | test.fit.carried for test, rows in tests)
        return used & ~self.ledger.synthetic

    def account(self, tests_from: int = 0, gaps_from: int = 0, problem: str = "") -> Account:
        judgement = self.judge(tests_from, gaps_from)
        people = self._whose(used := self._used(judgement))
        found = [] if people else cuts(self.people.sightings, judgement.scored)
        account = self.wording.account(judgement, found, self.ledger.changed_by_hand)
        self.wording.add_scores(account, judgement, self.recorder.scores.labels.largest)
        account.people = people
        if problem:
            account.notes.append(f"Not every row could be traced to its person: {problem}.")
        if people and (nobodys := size(used & ~self.ledger.owned)) and not account.untraced:
            account.notes.append(f"Rows that could not be traced to a person: {nobodys:,}.")
        if (wanted := self.people.wanted.text) and not self.people.numbers:
            account.notes.append(f"--subject {wanted} fits no column and no file that was read.")
        elif self.people.numbers and judgement.scored and not people:
            source = next(iter(self.people.known_by.values())).source
            account.notes.append(f"No tested row could be traced to the people in {source}.")
        return account

    def _whose(self, rows: RowSet) -> Whose | None:
        owners = np.unique(self.people.owner[members(rows)])
        known = [self.people.known_by[owner] for owner in owners if owner >= 0]
        if not known:
            return None
        least = min(known, key=lambda ids: ids.certainty)
        return {
            "count": len(known),
            "source": least.source,
            "sure": least.certainty == SURE,
            "column": least.column,
            "files": {file: ids.people[0] for file, ids in self.people.files.items()} or None,
        }

    def tell(self) -> None:
        sys.stdout.flush()
        print(f"\neegleak watch\n{self.account()}", file=sys.stderr)

    def stop(self) -> None:
        atexit.unregister(self.tell)
        self.patches.close()
        if Session.current is self:
            Session.current = None


def current() -> Session:
    """For a hook that runs beside watch's own."""
    assert Session.current
    return Session.current


class Watch:
    """What was seen since `eegleak.watch` was called. Print it for the whole account."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._since = len(session.recorder.tests), len(session.recorder.gaps)

    @property
    def findings(self) -> list[ScriptFinding]:
        """Each has `code`, `file`, `line`, `message`, `count` and `remedy`."""
        return self._session.account(*self._since).findings

    def stop(self) -> None:
        """Stop watching, and print nothing when Python exits."""
        self._session.stop()

    def __repr__(self) -> str:
        return str(self._session.account(*self._since))


def watch(X: Any, subjects: Any) -> Watch:
    """Say whose rows these are, and watch what reaches each fit from here on.

    Under `eegleak watch` this only adds the people. Otherwise the account is printed when Python
    exits.

    Parameters
    ----------
    X : array_like
        A row for each window, in any shape: an array, a DataFrame, a tensor or loaded Epochs.
    subjects : array_like
        An id for each row.

    Returns
    -------
    Watch
        Print it for the account, or read its `findings`. Its `stop()` ends the watching, and then
        nothing is printed when Python exits.

    Examples
    --------
    >>> import eegleak, numpy as np
    >>> from sklearn.svm import SVC
    >>> subjects = np.repeat(range(4), 10)
    >>> X, y = np.random.default_rng(0).normal(size=(40, 5)), subjects % 2
    >>> watch = eegleak.watch(X, subjects)
    >>> score = SVC().fit(X[::2], y[::2]).score(X[1::2], y[1::2])
    >>> [found["code"] for found in watch.findings]
    ['subject_in_training']
    >>> watch.stop()
    """
    session = Session.current
    if session is None:
        session = Session()
        atexit.register(session.tell)
    session.declare(X, subjects)
    return Watch(session)

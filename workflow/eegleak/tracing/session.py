"""Start and stop watching. A process has one session at a time."""

from __future__ import annotations

import atexit
import sys
from pathlib import Path
from typing import Any

import numpy as np

from eegleak.core.errors import InputError
from eegleak.tracing.account import Account, Finding, Whose
from eegleak.tracing.following import Following
from eegleak.tracing.judging import Judgement
from eegleak.tracing.people.names import SURE
from eegleak.tracing.people.neighbours import cuts
from eegleak.tracing.people.owners import People
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.rows import RowSet, as_rows, members, row_set, size, union
from eegleak.tracing.scope import here
from eegleak.tracing.wording import Wording


class Session:
    current: Session | None = None

    def __init__(self, subject: str | None = None, wants_predictions: bool = False) -> None:
        self.wording = Wording(Path.cwd())
        self.recorder = Recorder()
        self.people = People(self.recorder.ledger, subject)
        self.following = Following(self.recorder, wants_predictions)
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

    def whose(self, data: Any) -> np.ndarray | None:
        """Each row's person, as far as can be told by now, or an empty text."""
        rows = as_rows(data)
        return self.people.of(self.recorder.ledger.follow(rows, here()).ids) if rows else None

    def judge(self, tests_from: int = 0, lost_from: int = 0) -> Judgement:
        with self.recorder.guarded():
            self.recorder.catch_up()
            self.people.settle()
        return self.following.judge(tests_from, lost_from)

    def strangers(self) -> RowSet:
        """The rows without a person, if finding theirs could change the account."""
        judgement = self.judge()
        used = self._used(judgement)
        strangers = used & ~row_set(np.flatnonzero(self.people.owner >= 0))
        is_settled = any(fault.code == "subject_in_training" for fault in judgement.faults)
        return 0 if is_settled and size(strangers) * 10 < size(used) else strangers

    def _used(self, judgement: Judgement) -> RowSet:
        tests = judgement.scored.items()
        used = union(rows | test.fit.rows | test.fit.carried for test, rows in tests)
        return used & ~self.recorder.ledger.synthetic

    def account(self, tests_from: int = 0, lost_from: int = 0, problem: str = "") -> Account:
        judgement = self.judge(tests_from, lost_from)
        people = self._whose(self._used(judgement))
        found = [] if people else cuts(self.people.sightings, judgement.scored)
        account = self.wording.account(judgement, found, self.recorder.ledger.changed_by_hand)
        account.people = people
        if problem:
            account.notes.append(f"Not every row could be traced to its person: {problem}.")
        nobodys = size(self._used(judgement) & ~union(self.recorder.ledger.people.values()))
        if people and nobodys and not account.untraced:
            account.notes.append(f"Rows that could not be traced to a person: {nobodys:,}.")
        wanted = self.people.wanted.text
        if wanted and not self.people.numbers:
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
            "files": self.people.by_file() or None,
        }

    def tell(self) -> None:
        sys.stdout.flush()
        print(f"\neegleak watch\n{self.account()}", file=sys.stderr)

    def stop(self) -> None:
        atexit.unregister(self.tell)
        self.following.patches.close()
        if Session.current is self:
            Session.current = None


class Watch:
    """What was seen since `eegleak.watch` was called. Print it for the whole account."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._since = len(session.recorder.tests), len(session.recorder.lost)

    @property
    def findings(self) -> list[Finding]:
        """Each has `code`, `file`, `line`, `message`, `count` and `remedy`."""
        return self._session.account(*self._since).findings

    def stop(self) -> None:
        """Stop watching, and print nothing when Python exits."""
        self._session.stop()

    def __repr__(self) -> str:
        return str(self._session.account(*self._since))


def watch(X: Any, subjects: Any) -> Watch:
    """Say whose rows these are, and watch what reaches each fit from here on.

    `X` has a row for each window, in any shape, and `subjects` an id for each row. Under
    `eegleak watch` this only adds the people. Otherwise the account is printed when Python exits.
    """
    session = Session.current
    if session is None:
        session = Session()
        atexit.register(session.tell)
    session.declare(X, subjects)
    return Watch(session)

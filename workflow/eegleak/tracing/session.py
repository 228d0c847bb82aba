"""Start and stop watching. A process has one session at a time."""

import atexit
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eegleak.core.errors import InputError
from eegleak.tracing.following import Following
from eegleak.tracing.recorder import Recorder
from eegleak.tracing.rows import as_rows
from eegleak.tracing.telling import Account, Finding, account


class Session:
    current: "Session | None" = None

    def __init__(self) -> None:
        self.home = Path.cwd()
        self.recorder = Recorder()
        self.following = Following(self.recorder)
        self.patches = self.following.patches
        Session.current = self

    def declare(self, data: Any, subjects: Any) -> None:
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
        if pd.isna(people).any():
            raise InputError("eegleak.watch: some subjects are missing. Give one id for each row.")
        self.recorder.ledger.declare(rows, people.ravel().astype(str))

    def account(self, tests_from: int = 0, lost_from: int = 0) -> Account:
        judgement = self.following.judge(tests_from, lost_from)
        ledger = self.recorder.ledger
        return account(judgement, bool(ledger.people), ledger.changed_by_hand, self.home)

    def tell(self) -> None:
        sys.stdout.flush()
        print(f"\neegleak watch\n{self.account()}", file=sys.stderr)

    def stop(self) -> None:
        atexit.unregister(self.tell)
        self.patches.close()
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

"""Run a script under watch. Only this module of the package runs in eegleak's own interpreter."""

from __future__ import annotations

import json
import os
import secrets
import sys
import tempfile
import threading
import time
from dataclasses import fields, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Callable

from eegleak.harness.launch import Outcome, Script, run_script
from eegleak.harness.request import ByHook
from eegleak.tracing.findings.account import Account
from eegleak.tracing.people.exchange import ANSWERED, ASKED, leave

HOOK = "eegleak.tracing.hook"
PEOPLE = "people.npz"
# It takes the run's number and a limit in seconds.
NoisyRun = Callable[[int, float], Outcome]


def watch(
    script: Script,
    folder: Path,
    subject: str | None = None,
    confined: bool = True,
    cores: int | None = None,
    seed: int | None = None,
    table: Path | None = None,
    hooks: ByHook | None = None,
    timeout: float | None = None,
) -> tuple[Account, Outcome]:
    """Without a `seed` one is drawn, so the script is as random as ever, but can be repeated.

    Other `hooks` start first.
    """
    seed = secrets.randbelow(2**31) if seed is None else seed
    folder.mkdir(parents=True, exist_ok=True)
    options = {"subject": subject, "table": table and str(table.resolve())}
    ended = threading.Event()
    with tempfile.TemporaryDirectory(dir=folder.resolve()) as exchange:
        options["exchange"] = exchange

        def noisy(number: int, limit: float) -> Outcome:
            own = {HOOK: {**options, "noise": number}}
            return run_script(script, Path(exchange, str(number)), own, timeout=limit, seed=seed)

        serving = noisy, Path(exchange), cores or os.cpu_count() or 1, ended, confined
        threading.Thread(target=_serve, args=serving, daemon=True).start()
        own = {"people": str(folder.resolve() / PEOPLE), "predictions": confined}
        every = {**(hooks or {}), HOOK: {**options, **own}}
        try:
            outcome = run_script(script, folder, every, confined, timeout, seed)
        finally:
            ended.set()
    told = outcome.results.get(HOOK) or {}
    account = Account(**{it.name: told[it.name] for it in fields(Account) if it.name in told})
    account.failure = outcome.failure or (None if told else "it ended before watch could report")
    account.notes[:0] = outcome.notes
    return account, replace(outcome, seconds=told.get("seconds", outcome.seconds))


def again(subject: str | None, folder: Path) -> ByHook:
    """The hook of a later run, which knows the people that were traced in `folder`."""
    people = str(folder.resolve() / PEOPLE)
    options = {"subject": subject, "table": None, "people": people}
    return {HOOK: {**options, "again": True, "predictions": True}}


def _serve(
    run: NoisyRun, exchange: Path, cores: int, ended: threading.Event, is_quiet: bool
) -> None:
    """Start the runs with noise, if the watched one asks for them."""
    began = time.monotonic()
    while not (exchange / ASKED).exists():
        if ended.wait(0.05):
            return
    limit = 120 + 10 * (time.monotonic() - began)
    failures: list[str] = []

    def unless_failed(number: int) -> None:
        if not failures and not (outcome := run(number, limit)).results.get(HOOK):
            failures.append(outcome.failure or "it ended early")

    try:
        runs = json.loads((exchange / ASKED).read_bytes())
        if not is_quiet:
            why = "up to the first fit, will show whose rows these are"
            print(f"\neegleak: {runs} more runs, {why}.", file=sys.stderr)
        with ThreadPool(cores) as pool:
            pool.map(unless_failed, range(runs), chunksize=1)
    except Exception as error:
        failures.append(str(error))
    if not ended.is_set():
        leave(exchange / ANSWERED, failures)

"""What `watch` does in the script's interpreter. See `harness.launch.run_script` for hooks."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from eegleak.harness import inside
from eegleak.tracing.patching import Keywords, PatchedCall
from eegleak.tracing.people import reruns
from eegleak.tracing.people.columns import Beside, Ids
from eegleak.tracing.people.readers import Readers
from eegleak.tracing.record.rows import Lookup, Rows, members
from eegleak.tracing.session import Session


class WatchOptions(TypedDict, total=False):
    subject: str | None
    # Make those that the script only sees summed up.
    predictions: bool
    # A file with the rows and people of a config.
    table: str | None
    # The folder through which to ask for runs with noise, or to be the one with this number.
    exchange: str
    noise: int
    # The file in which to keep what was traced or, `again`, from which to take it.
    people: str
    again: bool


def start(options: WatchOptions) -> Callable[[bool], Any]:
    return Watcher(options).finish


class Watcher:
    def __init__(self, options: WatchOptions) -> None:
        self.options, self.began = options, time.monotonic()
        self.session = Session(options.get("subject"), bool(options.get("predictions")))
        self.people = people = self.session.people
        self.pool, self.noisy = reruns.Pool(people), None
        # The files and folders that the script made.
        self.made: list[str] = []
        if "noise" in options:
            self.noisy = reruns.Noisy(
                people, self.pool, Path(options["exchange"]), options["noise"]
            )
        with inside.unseen():
            self._load()
        if not people.declared:
            inside.on_open(self._opened)
            readers = Readers(self._visit, people.wanted, with_signals=bool(self.noisy))
            readers.on_bare_open = people.evidence.unparsed.append
            people.ledger.before_following = people.evidence.parse_the_rest
            people.ledger.on_followed = self._followed
            self.session.patches.wrap(os, "mkdir", self._mkdir)

    def _load(self) -> None:
        if file := self.options.get("table"):
            with np.load(file) as table:
                self.session.declare(table["rows"], table["subjects"], "the config")
        if self.options.get("again"):
            with np.load(self.options["people"]) as kept:
                if kept.files:
                    source, certainty = str(kept["source"]), int(kept["certainty"])
                    ids = Ids(kept["names"].tolist(), kept["owners"], certainty, source)
                    self.people.traced = Lookup(kept["keys"], self.people.numbered(ids))

    def _keep(self) -> None:
        people, file = self.people, self.options["people"]
        ids = np.concatenate([np.zeros(0, int), *(it.ids for it in people.sightings)])
        owners = people.owner[ids]
        if not (known := owners >= 0).any():
            return np.savez(file)
        keys = np.concatenate([Rows(it.excerpt).keys for it in people.sightings])[known]
        first = people.known_by[owners[known][0]]
        how: Keywords = {"source": first.source, "certainty": first.certainty}
        np.savez(file, keys=keys, owners=owners[known], names=list(people.numbers), **how)

    def _mkdir(self, call: PatchedCall) -> None:
        call()
        if not inside.is_unseen():  # the overlay also makes folders, for those that exist
            self._made(inside.named_path(call.argument(0, "path")))

    def _made(self, named: str) -> None:
        self.made.append(named)
        if self.noisy:
            self.noisy.swaps.pop(named, None)

    def _opened(self, named: str, real: str, writing: bool) -> None:
        if writing and (self.noisy or not Path(real).exists()):
            self._made(named)
        with self.session.recorder.guarded():
            self.people.evidence.opened(named, writing)

    def _visit(self, name: str, data: Any, beside: Beside) -> Any:
        is_signal = self.noisy and not beside and isinstance(data, np.ndarray) and data.ndim > 1
        data = self.noisy.changed(name, data) if self.noisy else data
        if not is_signal:
            self.people.evidence.read(name, data, beside)
        return data

    def _followed(self) -> None:
        self.pool.note()
        if self.noisy and self.noisy.is_done:
            inside.stop()

    def finish(self, failed: bool) -> Any:
        if self.noisy:
            self.pool.save(self.noisy.saved)
            return self.noisy.is_done or not failed
        options, seconds, problem = self.options, time.monotonic() - self.began, ""
        self._add_workers_files()
        if "exchange" in options and not self.people.declared:
            strangers, folder = members(self.session.strangers()), Path(options["exchange"])
            problem = reruns.trace(self.people, self.pool, strangers, folder, self.made)
        account = self.session.account(problem=problem)
        account.failure = "it ended with an error" if failed else None
        if "people" in options and not options.get("again"):
            self._keep()
        return {**account.as_json(), "seconds": seconds}

    def _add_workers_files(self) -> None:
        """Other processes leave what they opened in the run's log."""
        paths = inside.paths
        if not paths or not (log := Path(paths.folder, "log.jsonl")).exists():
            return
        entries = [json.loads(line) for line in log.read_bytes().splitlines()]
        named_as = {entry[2]: entry[1] for entry in entries if entry[0] == "stood_in"}
        for real in (entry[1] for entry in entries if entry[0] == "opened"):
            if Path(real).is_file() and real not in paths.named_as:
                self.people.evidence.add_file(named_as.get(real, real))

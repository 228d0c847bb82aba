"""What `watch` does in the script's interpreter. See `harness.launch.run_script` for hooks.

The options are `subject`, `predictions` (make those that the script only sees summed up), and
the paths `table` (rows and people from a config), `exchange` (to
ask for runs with noise, or to be the one numbered `noise`) and `people` (to keep what was traced,
or with `again` to use it).
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from eegleak.harness import inside
from eegleak.tracing.people import reruns
from eegleak.tracing.people.columns import Ids
from eegleak.tracing.people.readers import Readers
from eegleak.tracing.rows import Lookup, Rows, members
from eegleak.tracing.session import Session


def start(options: dict[str, Any]) -> Callable[[bool], Any]:
    return Run(options).finish


class Run:
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        self.session = Session(options.get("subject"), bool(options.get("predictions")))
        self.people, self.pool = self.session.people, reruns.Pool(self.session.people)
        self.made: list[str] = []
        self.began = time.monotonic()
        self.noisy: reruns.Noisy | None = None
        if "noise" in options:
            exchange = Path(options["exchange"])
            self.noisy = reruns.Noisy(self.people, self.pool, exchange, options["noise"])
        with inside.unseen():
            self._load()
        if not self.people.declared:
            self.people.ledger.on_followed = self._followed
            inside.on_open(self._opened)
            readers = Readers(self._visit, self.people.wanted, with_signals=bool(self.noisy))
            readers.on_bare_open = self.people.evidence.unparsed.append
            self.people.ledger.before_following = self.people.evidence.parse_the_rest
            self._note_folders()

    def _load(self) -> None:
        if self.options.get("table"):
            with np.load(self.options["table"]) as table:
                self.session.declare(table["rows"], table["subjects"], "the config")
        if self.options.get("again"):
            with np.load(self.options["people"]) as kept:
                if len(kept["keys"]):
                    source, certainty = str(kept["source"]), int(kept["certainty"])
                    ids = Ids(kept["names"].tolist(), kept["owners"], certainty, source)
                    self.people.traced = Lookup(kept["keys"], self.people.numbered(ids))

    def _keep(self) -> None:
        people = self.people
        keys = np.concatenate(
            [np.zeros(0, np.uint64), *(Rows(s.excerpt).keys for s in people.sightings)]
        )
        owners = people.owner[
            np.concatenate([np.zeros(0, int), *(s.ids for s in people.sightings)])
        ]
        known = owners >= 0
        ids = people.known_by[owners[known][0]] if known.any() else Ids([], owners, 0, "")
        np.savez(
            self.options["people"],
            keys=keys[known],
            owners=owners[known],
            names=np.array(list(people.numbers), dtype=str),
            source=ids.source,
            certainty=ids.certainty,
        )

    def _note_folders(self) -> None:
        make = os.mkdir

        def mkdir(path: Any, *args: Any, **kwargs: Any) -> None:
            make(path, *args, **kwargs)
            if not inside.is_unseen():  # the overlay also makes folders, for those that exist
                self._made(inside.named_path(path))

        os.mkdir = mkdir

    def _made(self, named: str) -> None:
        self.made.append(named)
        if self.noisy:
            self.noisy.swaps.pop(named, None)

    def _opened(self, named: str, real: str, writing: bool) -> None:
        if writing and (self.noisy or not Path(real).exists()):
            self._made(named)
        with self.session.recorder.guarded():
            self.people.evidence.opened(named, writing)

    def _visit(self, name: str, data: Any, beside: dict[str, Any]) -> Any:
        is_signal = self.noisy and not beside and isinstance(data, np.ndarray) and data.ndim > 1
        data = self.noisy.changed(name, data) if self.noisy else data
        if not is_signal:
            self.people.evidence.read(name, data, beside)
        return data

    def _followed(self) -> None:
        self.pool.note()
        if self.noisy:
            self.noisy.stop_if_done()

    def finish(self, failed: bool) -> Any:
        session, options = self.session, self.options
        if self.noisy:
            self.pool.save(Path(options["exchange"], str(options["noise"]), reruns.ROWS))
            return self.pool.steps >= self.noisy.until or not failed
        seconds = time.monotonic() - self.began
        self._add_workers_files()
        problem = ""
        if options.get("exchange") and not self.people.declared:
            strangers = members(session.strangers())
            problem = reruns.trace(
                self.people, self.pool, strangers, Path(options["exchange"]), self.made
            )
        account = session.account(problem=problem)
        account.failure = "it ended with an error" if failed else None
        if options.get("people") and not options.get("again"):
            self._keep()
        reads = [{"name": it.name, "shape": it.shape} for it in self.people.evidence.reads.values()]
        return {**account.as_json(), "reads": reads, "seconds": seconds}

    def _add_workers_files(self) -> None:
        """Other processes leave what they opened in the run's log."""
        log, evidence = (
            Path(inside.paths.folder if inside.paths else "", "log.jsonl"),
            self.people.evidence,
        )
        entries = (
            [json.loads(line) for line in log.read_bytes().splitlines()] if log.exists() else []
        )
        named_as = {entry[2]: entry[1] for entry in entries if entry[0] == "stood_in"}
        for real in (entry[1] for entry in entries if entry[0] == "opened"):
            if Path(real).is_file() and inside.paths and real not in inside.paths.named_as:
                evidence.opened_elsewhere(named_as.get(real, real))

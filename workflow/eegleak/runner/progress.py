"""What `eegleak run` shows in place of Snakemake's own output: a line for each stage."""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from eegleak.core.files import Json

# By the package that a job's task is in.
STAGES = {
    "sources": "Getting the data",
    "signal": "Checking and cleaning recordings",
    "features": "Computing features",
    "cohort": "Pooling everyone's windows",
    "evaluation": "Scoring the models",
    "placebos": "Running your script",
    "audit": "Auditing your script",
    "validation": "Validating on known truths",
    "report": "Writing the report",
}
OTHER_STAGE = "Running the analyses"


class Progress:
    def __init__(self, screen: TextIO, jobs: Iterable[Json], log: Path) -> None:
        self.screen, self.began = screen, time.monotonic()
        self.total, self.done = Counter(map(_stage, jobs)), Counter[str]()
        self.say(f"{_jobs(self.total.total())} to run. Snakemake's own output is in {log}\n")

    def finished(self, job: Json) -> None:
        stage = _stage(job)
        self.done[stage] += 1
        if self.done[stage] == self.total[stage]:
            minutes, seconds = divmod(round(time.monotonic() - self.began), 60)
            self.say(f"{minutes:3}:{seconds:02}  {stage}: done, {_jobs(self.total[stage])}\n")
        elif self.screen.isatty():
            self.say(f"        {stage}: {self.done[stage]} of {self.total[stage]}")

    def close(self) -> None:
        self.say("")

    def say(self, text: str) -> None:
        # A terminal's last line is written over. A closed screen is no reason to stop the run.
        with suppress(OSError):
            print("\r\x1b[K" * self.screen.isatty() + text, end="", file=self.screen, flush=True)


@contextmanager
def diverted_to(log: Path) -> Iterator[TextIO]:
    """Send all output of this process and its children to `log`, and yield the real screen."""
    log.parent.mkdir(parents=True, exist_ok=True)
    _flush()
    output = os.dup(1)
    with os.fdopen(os.dup(2), "w", errors="backslashreplace") as screen:
        with log.open("wb") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        try:
            yield screen
        finally:
            _flush()
            os.dup2(output, 1)
            os.dup2(screen.fileno(), 2)
            os.close(output)


def _flush() -> None:
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()


def _stage(job: Json) -> str:
    task = job["settings"].get("of", job["task"])  # a fold's job counts with the job that joins it
    return STAGES.get(task.partition(".")[0], OTHER_STAGE)


def _jobs(count: int) -> str:
    return f"{count:,} job{'s' * (count != 1)}"

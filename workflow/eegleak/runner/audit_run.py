"""What happens around the jobs of `eegleak audit`, which has a script in place of a config."""

import hashlib
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from eegleak.core.files import Json, read_json
from eegleak.harness.launch import Script
from eegleak.runner.lifecycle import Run
from eegleak.runner.script_plan import hooks_digest
from eegleak.runner.snakemake_internals import Call

WATCH = "audit.runs:watch"
PACKAGES = "import sys, glob; print(sorted(n for p in sys.path for n in glob.glob(p + '/*-info')))"


@dataclass
class AuditPlan:
    name: str
    script: Script
    subject: str | None
    placebos: int
    is_made_here = True  # there is no data set: the script says what it reads

    def __post_init__(self) -> None:
        self.results = f"results/{self.name}"
        self.work, self.logs = f"{self.results}/work/audit", f"{self.results}/logs"

    def model_files(self) -> list[Path]:
        return [self.script.path, *filter(None, [self.script.data])]

    def running(self) -> Json:
        """The arguments of `job` for a run of the script. Installing a package reruns it."""
        asking = [self.script.interpreter(), "-B", "-c", PACKAGES]
        packages = subprocess.run(asking, capture_output=True, check=False).stdout
        return {
            "reads": [self.script.path],
            "also": hooks_digest() + hashlib.sha256(packages).hexdigest(),
            "script": self.script,
            "subject": self.subject,
        }


class AuditRun(Run):
    def __init__(self, workflow: Any, config: Json) -> None:
        plan: Any = TypeAdapter(AuditPlan).validate_python(dict(config))
        super().__init__(Call(workflow), plan)
        self.has_told = False

    def _warm_up(self) -> None:
        pass

    def _forecast_once_ready(self) -> None:
        if not any(request.job["task"] == WATCH for request in self.requests):
            self._tell_what_watch_found()

    def _finished(self, job: Json) -> None:
        super()._finished(job)
        if job["task"] == WATCH:
            self._tell_what_watch_found()

    def _tell_what_watch_found(self) -> None:
        if self.screen and not self.has_told:
            self.has_told = True
            with suppress(OSError):
                text = read_json(Path(self.plan.work, "watch.json"))["text"]
                print("\r\x1b[K" * self.screen.isatty(), text, "\n", sep="", file=self.screen)
                self.screen.flush()

    def _succeed(self) -> str:
        self._tell_what_watch_found()
        self.folder.remove(self.results / "outdated")
        audit = read_json(self.results / "summary.json")["script"]
        report = f"Report: {self.results.absolute() / 'report.html'}"
        parts = ["\n".join([audit["text"], *audit["notes"]]), audit["mending"], report]
        return "".join(f"\n{part}\n" for part in parts if part)

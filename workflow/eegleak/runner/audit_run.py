"""The run of `eegleak audit`, which has a script in place of a config."""

import hashlib
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from eegleak.audit.results import AuditSummary, WatchedRun
from eegleak.files.screen import say
from eegleak.files.writing import read_json
from eegleak.harness.launch import Script
from eegleak.runner.calls import depending
from eegleak.runner.digests import code_digest
from eegleak.runner.lifecycle import Run
from eegleak.runner.ownership import ResultsFolder
from eegleak.runner.script_plan import HOOKS

PACKAGES = "import sys, glob; print(sorted(n for p in sys.path for n in glob.glob(p + '/*-info')))"


@dataclass
class AuditPlan:
    name: str
    script: Script
    subject: str | None
    placebos: int


class AuditRun(Run):
    def __init__(self, workflow: Any, config: Mapping[str, object]) -> None:
        self.plan = plan = TypeAdapter(AuditPlan).validate_python(dict(config))
        folder = ResultsFolder(Path("results", plan.name))
        folder.protect(filter(None, [plan.script.path, plan.script.data]))
        super().__init__(workflow, folder, self._verdict)
        self.watched, self.has_told = f"{self.results}/work/audit/watch.json", False
        asking = [plan.script.interpreter(), "-B", "-c", PACKAGES]
        packages = subprocess.run(asking, capture_output=True, check=False).stdout
        self.digests = [*map(code_digest, HOOKS), hashlib.sha256(packages).hexdigest()]

    def of_script(self, call: object) -> object:
        """A call that runs the script. Editing that, or installing a package, reruns it."""
        return depending(call, [self.plan.script.path], self.digests)

    def after_watch(self, input: Any) -> tuple[Script, str | None, Path, Path]:
        """The first arguments of each later run of the script."""
        return self.plan.script, self.plan.subject, input.watched, input.people

    def tell_what_watch_found(self) -> None:
        if not self.has_told:
            self.has_told = True
            say(WatchedRun(**read_json(Path(self.watched))).text + "\n")

    def _verdict(self, results: Path) -> str:
        self.tell_what_watch_found()
        audit = AuditSummary(**read_json(results / "summary.json")).script
        text = "\n".join([audit.text, *audit.notes])
        return f"{text}\n\n{audit.mending}" if audit.mending else text

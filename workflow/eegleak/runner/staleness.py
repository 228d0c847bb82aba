"""Which jobs are out of date, and how Snakemake is told.

A result is current only if its record agrees with the job, with the inputs as they are now, and
with the result itself. So it does not matter where a folder or a single file has been. Snakemake's
own triggers would not do: they trust dates, and know nothing once `.snakemake/` is deleted.

Every rule has one more input, the stamp, which each call of Snakemake writes anew. For a job that
is current the stamp is `ancient`. For any other it is an updated input, so the job runs again.
"""

import os
import uuid
from pathlib import Path

from snakemake.io import ancient

from eegleak.runner.contents import ABSENT, content_digest, listing_digest
from eegleak.runner.jobs import Job
from eegleak.runner.ownership import ResultsFolder
from eegleak.runner.records import JobRecord

STAMP_FILE = ".snakemake/eegleak-out-of-date"
COARSEST_TICK_SECONDS = 2


class Judge:
    """Snakemake asks about each job behind its targets. `jobs` and `stale` go by the job's log."""

    def __init__(self, folder: ResultsFolder, may_redate: bool) -> None:
        self.folder, self.may_redate = folder, may_redate
        self.jobs: dict[str, Job] = {}
        self.stale: set[str] = set()
        stamp = Path(STAMP_FILE)
        stamp.parent.mkdir(exist_ok=True)
        stamp.write_text(uuid.uuid4().hex)  # Snakemake overlooks a new date on the same content
        self.stamped_at = stamp.stat().st_mtime

    def stamp(self, job: Job, checks: list[str]) -> list[str]:
        """The job's stamp, and the `checks` that it waits for but does not read.

        Snakemake examines no job below one that runs, since it expects all of those to run. Below
        an `ancient` check they do not. So a job that has work to do takes the checks as ordinary
        inputs, and runs if they do.
        """
        self.jobs[job.log] = job
        if self.may_redate:
            self._date_before_the_stamp(job)
        if not self._is_current(job):
            self.stale.add(job.log)
            return [STAMP_FILE, *checks]
        is_whole = all(Path(output).exists() for output in job.outputs)
        return [ancient(STAMP_FILE), *(ancient(checks) if is_whole else checks)]

    def outdated(self) -> list[Job]:
        """The stale jobs, and all that build on them."""
        readers: dict[str, list[str]] = {}
        for job in self.jobs.values():
            for path in job.inputs:
                readers.setdefault(path, []).append(job.log)
        found, waiting = {}, sorted(self.stale)
        while waiting:
            if (log := waiting.pop()) not in found:
                found[log] = job = self.jobs[log]
                waiting += [reader for path in job.outputs for reader in readers.get(path, ())]
        return list(found.values())

    def _is_current(self, job: Job) -> bool:
        """A deleted result counts as current, since it need not be made until a job reads it."""
        if not job.record:
            return True
        if not (record := JobRecord.load(job.record)) or record.job != job.key:
            return False
        deleted = [Path(path) for path in job.outputs if not Path(path).exists()]
        kept = {
            path: digest
            for path, digest in record.outputs.items()
            if not any(map(Path(path).is_relative_to, deleted))
        }
        files = [*record.inputs.items(), *record.read.items(), *kept.items()]
        return (
            record.inputs.keys() == {*job.inputs, *job.users_files}
            and all(self._digest(Path(path)) == digest for path, digest in files)
            and all(listing_digest(Path(path)) == names for path, names in record.listed.items())
        )

    def _digest(self, path: Path) -> str:
        """For a deleted result, that of what its job last wrote."""
        digest = content_digest(path)
        if digest == ABSENT and len(written := self.folder.digests_of(path)) == 1:
            return min(written)
        return digest

    def _date_before_the_stamp(self, job: Job) -> None:
        """Snakemake would not replace an output that is dated in the future, or not at all."""
        for output in map(Path, job.outputs):
            if output.exists() and not 0 < output.stat().st_mtime < self.stamped_at:
                os.utime(output, (self.stamped_at - COARSEST_TICK_SECONDS,) * 2)

"""What every source yields. A source is a module with `manifest(dataset, work) -> Manifest`.

`work` is the folder for recordings that a rule has yet to make. No samples are read for this.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from eegleak.core.errors import InputError, listing, raise_problems, suggestion
from eegleak.core.findings import Finding, finding
from eegleak.core.wording import counted
from eegleak.sources.recording import Recording
from eegleak.tables.unknown import check_known_labels


class LabelOrigin(BaseModel):
    """Where the labels are written: a `column` of a `file`, where there is one.

    `stretches` are rows of the sheet with an onset, `events` lie in or beside each recording,
    `task` and `session` are parts of BIDS file names, and a `source` has labels of its own.
    """

    kind: Literal[
        "sheet", "stretches", "events", "participants", "task", "session", "table", "source"
    ]
    file: str | None = None
    column: str | None = None


class Manifest(BaseModel):
    recordings: list[Recording]
    labels: LabelOrigin = LabelOrigin(kind="source")
    findings: list[Finding] = []
    made_by: Literal["simulate", "download", "split_table"] | None = None
    """The rule that makes the recordings, unless they are the user's files."""
    published_sha256: str | None = None
    """The joint checksum of the recordings as published."""
    people_sheet: str | None = None
    """A table of covariates by subject that a job reads, since it may not be fetched yet."""
    renames_labels: bool = False
    """Whether `dataset.events` says what the stretches' labels mean."""
    channel_advice: str = ""
    """What else to try if the recordings differ in their channels."""

    def by_subject(self) -> dict[str, list[Recording]]:
        """Recordings in an order that does not depend on the order in which they were listed."""
        grouped = defaultdict(list)
        for recording in sorted(
            self.recordings, key=lambda r: (r.subject, r.label or "", r.session or "", r.name)
        ):
            grouped[recording.subject].append(recording)
        return dict(grouped)


def check_kept(key: str, kept: Iterable[str] | None, present: Iterable[str]) -> None:
    known = sorted(set(present)) if kept else []
    for name in kept or ():
        if name not in known:
            raise InputError(f"keep.{key}: '{name}' is not in the data. {suggestion(name, known)}")


def keep_recordings(
    manifest: Manifest, subjects: list[str] | None, classes: list[str] | None, where: str | Path
) -> Manifest:
    """Apply `keep`, and raise the problems of the recordings that remain.

    Where labels change within a recording, classes are kept later, window by window.
    """
    check_kept("subjects", subjects, (r.subject for r in manifest.recordings))
    if labels := [r.label for r in manifest.recordings if r.label]:
        stretches = (s.label for r in manifest.recordings for s in r.stretches if s.label)
        check_kept("classes", classes, [*labels, *stretches])

    def is_kept(r: Recording) -> bool:
        has_class = not classes or not labels or r.label in classes or bool(r.stretches)
        return has_class and (not subjects or r.subject in subjects)

    kept = list(filter(is_kept, manifest.recordings))
    if not kept:
        raise InputError("keep: no recording has both a kept subject and a kept class. Keep more.")
    raise_problems([problem for r in kept for problem in r.problems], str(where))
    named = [(r.label, r.name) for r in kept if r.label]
    named += [(s.label, r.name) for r in kept for s in r.stretches if s.label]
    if named and not classes and not manifest.renames_labels:
        check_known_labels(where, *zip(*named, strict=True))
    findings = list(manifest.findings)
    if left_out := [r for r in manifest.recordings if not is_kept(r)]:
        unlabelled = "no label" if labels else "labelled by events"
        counts = Counter(r.label or unlabelled for r in left_out)
        by_class = listing(f"{label}: {count}" for label, count in sorted(counts.items()))
        message = f"The setting keep leaves out {counted(len(left_out), 'recording')} ({by_class})."
        findings.append(finding("dropped_recordings", message, (r.subject for r in left_out)))
    return manifest.model_copy(update={"recordings": kept, "findings": findings})

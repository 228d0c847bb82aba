"""What every source of recordings yields. Building a manifest opens no recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from eegleak.core.errors import InputError, listing, suggestion
from eegleak.core.findings import Finding, finding

RECORDING_SUFFIXES = (".edf", ".bdf", ".vhdr", ".set", ".fif", ".fif.gz")


class Recording(BaseModel):
    subject: str
    name: str
    path: str
    label: str | None = None
    session: str | None = None
    site: str | None = None
    family: str | None = None
    stimulus: str | None = None
    covariates: dict[str, str | None] = {}
    bids_root: str | None = None
    sidecars: list[str] = []


class Manifest(BaseModel):
    recordings: list[Recording]
    findings: list[Finding] = []

    def by_subject(self) -> dict[str, list[Recording]]:
        """Recordings in an order that does not depend on the order in which they were listed."""
        grouped = defaultdict(list)
        for recording in sorted(
            self.recordings, key=lambda r: (r.subject, r.label or "", r.session or "", r.name)
        ):
            grouped[recording.subject].append(recording)
        return dict(grouped)


def data_files(path: Path) -> list[Path]:
    """The other files that hold a recording's data: BrainVision's, EEGLAB's and FIF's parts."""
    suffix = path.suffix.lower()
    if suffix == ".vhdr" and path.is_file():
        named = re.findall(rb"^(?:Data|Marker)File=(.+?)\s*$", path.read_bytes(), re.MULTILINE)
        found = [path.parent / name.decode(errors="replace") for name in named]
    elif suffix == ".set":
        found = [path.with_suffix(".fdt")]
    elif suffix == ".fif":
        found = []
        while (part := path.with_stem(f"{path.stem}-{len(found) + 1}")).is_file():
            found.append(part)
    else:
        found = []
    return [file for file in found if file.is_file()]


def check_kept(key: str, kept: Iterable[str] | None, present: Iterable[str]) -> None:
    known = sorted(set(present))
    for name in kept or ():
        if name not in known:
            raise InputError(f"keep.{key}: '{name}' is not in the data. {suggestion(name, known)}")


def keep_recordings(
    manifest: Manifest, subjects: list[str] | None, classes: list[str] | None
) -> Manifest:
    """Apply `keep`. Where events give the labels, classes are kept later, window by window."""
    check_kept("subjects", subjects, (r.subject for r in manifest.recordings))
    if labels := [r.label for r in manifest.recordings if r.label]:
        check_kept("classes", classes, labels)
    kept: list[Recording] = []
    left_out: list[Recording] = []
    for r in manifest.recordings:
        wanted = r.subject in (subjects or [r.subject]) and r.label in (None, *(classes or labels))
        (kept if wanted else left_out).append(r)
    if not kept:
        raise InputError("keep: no recording has both a kept subject and a kept class. Keep more.")
    findings = list(manifest.findings)
    if left_out:
        counts = Counter(r.label or "labelled by events" for r in left_out)
        by_class = listing(f"{label}: {count}" for label, count in sorted(counts.items()))
        message = f"The setting keep leaves out {len(left_out)} recordings ({by_class})."
        findings.append(finding("dropped_recordings", message, (r.subject for r in left_out)))
    return Manifest(recordings=kept, findings=findings)

"""A BIDS data set. Only what the run needs of it can stop the run."""

import re
from collections import defaultdict
from pathlib import Path

import pandas as pd

from eegleak.config.datasets import Bids
from eegleak.core.errors import InputError, listing, suggestion
from eegleak.core.findings import Finding, finding
from eegleak.core.paths import native_path
from eegleak.core.spreadsheets import Sheet, read_sheet
from eegleak.sources.bids_files import SidecarFinder, eeg_files, entities_of
from eegleak.sources.ids import check_ids, check_labels, cut_ids, number_problem
from eegleak.sources.manifest import LabelOrigin, Manifest
from eegleak.sources.people import families
from eegleak.sources.recording import Recording

CHOICES = {"task": "tasks", "ses": "sessions", "acq": "acquisitions"}
NAMES_A_PERSON = re.compile(
    r"pid|(orig(inal)?_?)?(person|patient|subj(ect)?|participant|individual)"
    r"([ _]?(id|code|n[or]))?",
    re.IGNORECASE,
)
PROCESSED = re.compile(r"_(desc|proc)-[^_]+")
LEAVE_OUT = "Fill it in, or leave that person out with keep."


def manifest(dataset: Bids, work: Path) -> Manifest:
    root = native_path(dataset.path)
    files = eeg_files(root)
    wanted = _chosen(root, files, dataset)
    chosen, copies = _once_each(wanted)
    labels = _label_origin(root, dataset)
    label_column = labels.column if labels.kind == "participants" else None
    needed = [name for name in (label_column, dataset.subject, dataset.site) if name]
    people = _participants(
        root, [*needed, *filter(None, [dataset.family]), *dataset.covariates], dataset
    )
    sidecars = SidecarFinder(root)

    subs = sorted({entities_of(paths[0])["sub"] for paths in chosen.values()})
    ids = pd.Series({sub: people.get(sub, [{}])[0].get(dataset.subject) or sub for sub in subs})
    if dataset.subject_pattern:
        ids = cut_ids(root, ids.str.removeprefix("sub-"), dataset.subject_pattern)

    recordings = []
    for name, (path, *other_formats) in chosen.items():
        entities = entities_of(path)
        sub, (known, *rivals) = entities["sub"], people.get(entities["sub"], [{}])
        named = {"task": entities.get("task"), "session": entities.get("ses")}
        label = named.get(labels.kind, known.get(label_column))
        problems = [
            f"participants.tsv has no '{column}' for sub-{sub}. {LEAVE_OUT}"
            for column in needed
            if not known.get(column)
        ]
        for is_wrong, problem in (
            (rivals, f"participants.tsv has two rows for sub-{sub} that differ. Keep one."),
            (not path.exists(), f"{path} is a link to nothing. Fetch the data set's files."),
            (
                name in copies,
                f"{name} is also stored as {listing(copies.get(name, ()))}. Keep one.",
            ),
            (other_formats, f"{name} is stored in two formats. Keep one."),
            (
                labels.kind in named and not label,
                f"{path} names no {labels.kind}. Rename it, or label by something else.",
            ),
        ):
            problems += [problem] if is_wrong else []
        if label and dataset.label_type == "number":
            place = f"sub-{sub} in participants.tsv" if label_column else name
            problems += filter(None, [number_problem(label, place)])
        recordings.append(
            Recording(
                subject=ids[sub],
                name=name,
                path=str(path),
                label=label,
                session=entities.get("ses"),
                run=entities.get("run"),
                site=known.get(dataset.site),
                family=known.get(dataset.family),
                covariates={column: known.get(column) for column in dataset.covariates},
                sidecars=sidecars.of(path),
                problems=problems,
            )
        )
    if dataset.label_type == "class":
        check_labels(root, (r.label for r in recordings if r.label))
    findings = _settle_people(root, recordings, dataset)
    if len(wanted) < len(files):
        message = (
            f"The chosen tasks, sessions and acquisitions leave out {len(files) - len(wanted)} "
            "recordings."
        )
        findings.append(finding("dropped_recordings", message))
    if processed := [name for name in wanted if name not in chosen]:
        message = f"These are copies of other recordings, and are left out: {listing(processed)}."
        findings.append(finding("dropped_recordings", message))
    advice = ""
    if len(devices := sorted({entities_of(p[0]).get("acq", "none") for p in chosen.values()})) > 1:
        advice = (
            f"If the acquisitions {listing(devices)} differ in that, choose one in "
            "dataset.acquisitions."
        )
    return Manifest(recordings=recordings, labels=labels, findings=findings, channel_advice=advice)


def read_participants(root: Path) -> Sheet | None:
    """The table, where it can be read. A run that needs none of it goes on without."""
    try:
        return read_sheet(root / "participants.tsv", ["participant_id"], is_sidecar=True)
    except InputError:
        return None


def person_columns(people: Sheet | None) -> list[str]:
    """Columns that are named like a person's id, and give some of the participants the same."""
    if people is None:
        return []
    distinct = ~people.filled("participant_id").duplicated()
    return [
        name
        for name in people.cells
        if NAMES_A_PERSON.fullmatch(name)
        and (values := people.filled(name)[distinct].dropna()).duplicated().any()
        and values.nunique() > 2
    ]


def _chosen(root: Path, files: dict[str, list[Path]], dataset: Bids) -> dict[str, list[Path]]:
    for entity, key in CHOICES.items():
        values = {name: entities_of(paths[0]).get(entity) for name, paths in files.items()}
        present = sorted(filter(None, set(values.values())))
        wanted = [name.removeprefix(f"{entity}-") for name in getattr(dataset, key) or ()]
        for name in wanted:
            if name not in present:
                remedy = suggestion(name, present) if present else "Remove the key."
                raise InputError(f"dataset.{key}: {root} has no '{name}'. {remedy}")
        files = {name: own for name, own in files.items() if not wanted or values[name] in wanted}
    return files


def _once_each(files: dict[str, list[Path]]) -> tuple[dict[str, list[Path]], dict[str, list[str]]]:
    """Of a recording and its processed copies, the recording. Without it, the rivals of a copy."""
    versions = defaultdict(list)
    for name in sorted(files, key=len):
        versions[PROCESSED.sub("", name)].append(name)
    rivals = {first: rest for own, (first, *rest) in versions.items() if rest and first != own}
    firsts = {names[0] for names in versions.values()}
    return {name: paths for name, paths in files.items() if name in firsts}, rivals


def _label_origin(root: Path, dataset: Bids) -> LabelOrigin:
    if dataset.label is None:
        return LabelOrigin(kind="events", column=dataset.event_column)
    if dataset.label == "task":
        return LabelOrigin(kind="task")
    if dataset.label == "session" and any(root.glob("sub-*/ses-*")):
        return LabelOrigin(kind="session")
    return LabelOrigin(
        kind="participants", file=str(root / "participants.tsv"), column=dataset.label
    )


def _participants(
    root: Path, columns: list[str], dataset: Bids
) -> dict[str, list[dict[str | None, str]]]:
    """Each participant's filled cells. Someone who is listed in two ways has both."""
    if not columns:
        return {}
    sheet = read_sheet(root / "participants.tsv", ["participant_id", *columns], is_sidecar=True)
    ids = (dataset.subject, dataset.site)
    table = pd.DataFrame({n: sheet.known(n) if n in ids else sheet.filled(n) for n in columns})
    people: dict[str, list[dict[str | None, str]]] = defaultdict(list)
    for row, participant in sheet.filled("participant_id").dropna().items():
        own, cells = people[participant.removeprefix("sub-")], table.loc[row].dropna().to_dict()
        own += [cells] * (cells not in own)
    return dict(people)


def _settle_people(root: Path, recordings: list[Recording], dataset: Bids) -> list[Finding]:
    """Check the ids. Where a person has several participant ids, each is a session."""
    subjects = pd.Series([r.subject for r in recordings], dtype="str")
    subs = pd.Series([entities_of(Path(r.path))["sub"] for r in recordings])
    cells = pd.Series([r.family for r in recordings], dtype="str")
    named, findings = families(root, subjects, cells, dataset.distinct_ids)
    has_several = (subs.groupby(subjects).nunique() > 1).any()
    for recording, sub, family in zip(recordings, subs, named.fillna(""), strict=True):
        recording.family = family or None
        if has_several:
            recording.session = "/".join(filter(None, [sub, recording.session]))
    if not dataset.subject and (columns := person_columns(read_participants(root))):
        message = (
            f"In participants.tsv, several participants have the same '{columns[0]}'. If they are "
            f"one person, set dataset.subject: {columns[0]}. Otherwise that person is in training "
            "and test, and the score on new people is too high."
        )
        findings.append(finding("repeated_people", message, column=columns[0]))
    return check_ids(root, subjects, "subject", dataset.distinct_ids) + findings

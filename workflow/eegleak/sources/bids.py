"""A BIDS data set. Only what the run needs of it can stop the run."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from eegleak.config.datasets import Bids
from eegleak.core.errors import InputError, listing, suggestion
from eegleak.core.findings import Finding, finding
from eegleak.files.paths import native_path
from eegleak.sources.bids_files import eeg_files, entities_of, find_sidecars
from eegleak.sources.ids import check_labels, cut_ids, number_problem
from eegleak.sources.manifest import LabelOrigin, Manifest
from eegleak.sources.people import settle_people
from eegleak.sources.recording import Recording
from eegleak.tables.spreadsheets import Sheet, read_sheet

CHOICES = {"task": "tasks", "ses": "sessions", "acq": "acquisitions"}
NAMES_A_PERSON = re.compile(
    r"pid|(orig(inal)?_?)?(person|patient|subj(ect)?|participant|individual)"
    r"([ _]?(id|code|n[or]))?",
    re.IGNORECASE,
)
PROCESSED = re.compile(r"_(desc|proc)-[^_]+")
# The filled cells of a row of participants.tsv. A key that the config leaves out finds none.
Cells = dict[str | None, str]


def manifest(dataset: Bids, work: Path) -> Manifest:
    root = native_path(dataset.path)
    files, dropped = _chosen(root, dataset)
    labels = _label_origin(root, dataset)
    label_column = labels.column if labels.kind == "participants" else None
    needed = [name for name in (label_column, dataset.subject, dataset.site) if name]
    people = _participants(root, [*needed, dataset.family, *dataset.covariates], dataset)
    paths = [own[0] for own in files.values()]
    subs = [entities_of(path)["sub"] for path in paths]
    ids = pd.Series([people.get(sub, [{}])[0].get(dataset.subject) or sub for sub in subs])
    if dataset.subject_pattern:
        ids = cut_ids(root, ids.str.removeprefix("sub-"), dataset.subject_pattern)
    # Where a person has several participant ids, each is a session.
    ids_are_sessions = len(set(subs)) > ids.nunique()

    recordings = []
    for name, subject, sidecars in zip(files, ids, find_sidecars(root, paths), strict=True):
        entities = entities_of(files[name][0])
        rows, session = people.get(entities["sub"], [{}]), entities.get("ses")
        in_the_name = {"task": entities.get("task"), "session": session}
        if ids_are_sessions:
            session = "/".join(filter(None, [entities["sub"], session]))
        recording = Recording(
            subject=subject,
            name=name,
            path=str(files[name][0]),
            label=in_the_name.get(labels.kind, rows[0].get(label_column)),
            session=session,
            run=entities.get("run"),
            site=rows[0].get(dataset.site),
            family=rows[0].get(dataset.family),
            covariates={column: rows[0].get(column) for column in dataset.covariates},
            sidecars=sidecars,
            problems=list(_problems(name, files[name], rows, needed)),
        )
        if labels.kind in in_the_name and not recording.label:
            problem = f"{recording.path} names no {labels.kind}."
            recording.problems.append(f"{problem} Rename it, or label by something else.")
        if recording.label and dataset.label_type == "number":
            place = f"sub-{entities['sub']} in participants.tsv" if label_column else name
            recording.problems += filter(None, [number_problem(recording.label, place)])
        recordings.append(recording)

    if dataset.label_type == "class":
        check_labels(root, (r.label for r in recordings if r.label))
    findings = settle_people(root, recordings, dataset.distinct_ids)
    if not dataset.subject and (columns := person_columns(read_participants(root))):
        message = (
            f"In participants.tsv, several participants have the same '{columns[0]}'. If they are "
            f"one person, set dataset.subject: {columns[0]}. Otherwise that person is in training "
            "and test, and the score on new people is too high."
        )
        findings.append(finding("repeated_people", message, column=columns[0]))
    listed = Manifest(recordings=recordings, labels=labels, findings=findings + dropped)
    if len(devices := sorted({entities_of(path).get("acq", "none") for path in paths})) > 1:
        listed.channel_advice = (
            f"If the acquisitions {listing(devices)} differ in that, choose one in "
            "dataset.acquisitions."
        )
    return listed


def _problems(name: str, paths: list[Path], rows: list[Cells], needed: list[str]) -> Iterator[str]:
    """`rows` are those of the recording's participant, and `needed` the columns it must have."""
    path, *copies = paths
    sub = f"sub-{entities_of(path)['sub']}"
    for column in needed:
        if column not in rows[0]:
            remedy = "Fill it in, or leave that person out with keep."
            yield f"participants.tsv has no '{column}' for {sub}. {remedy}"
    if len(rows) > 1:
        yield f"participants.tsv has two rows for {sub} that differ. Keep one."
    if not path.exists():
        yield f"{path} is a link to nothing. Fetch the data set's files."
    if copies:
        yield f"{name} is also stored as {listing(copy.name for copy in copies)}. Keep one."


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


def _chosen(root: Path, dataset: Bids) -> tuple[dict[str, list[Path]], list[Finding]]:
    """The recordings to use, and what was left out. One with several files is ambiguous."""
    files = eeg_files(root)
    total = len(files)
    for entity, key in CHOICES.items():
        values = {name: entities_of(paths[0]).get(entity) for name, paths in files.items()}
        present = sorted(filter(None, set(values.values())))
        wanted = [name.removeprefix(f"{entity}-") for name in getattr(dataset, key) or ()]
        for name in wanted:
            if name not in present:
                remedy = suggestion(name, present) if present else "Remove the key."
                raise InputError(f"dataset.{key}: {root} has no '{name}'. {remedy}")
        files = {name: own for name, own in files.items() if not wanted or values[name] in wanted}
    notes = []
    if others := total - len(files):
        notes.append(f"The chosen tasks, sessions and acquisitions leave out {others} recordings.")
    names = list(files)
    first_of: dict[str, str] = {}
    for name in sorted(names, key=len):
        original = PROCESSED.sub("", name)
        if (first := first_of.setdefault(original, name)) != name:
            copy = files.pop(name)
            if first != original:  # nothing says which of these copies to use
                files[first] += copy
    if copies := [name for name in names if name not in files]:
        notes.append(f"These are copies of other recordings, and are left out: {listing(copies)}.")
    return files, [finding("dropped_recordings", note) for note in notes]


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


def _participants(root: Path, names: list[str | None], dataset: Bids) -> dict[str, list[Cells]]:
    """Each participant's row. Someone who is listed in two ways has both."""
    if not (columns := [name for name in names if name]):
        return {}
    sheet = read_sheet(root / "participants.tsv", ["participant_id", *columns], is_sidecar=True)
    ids = (dataset.subject, dataset.site)
    table = pd.DataFrame({n: sheet.known(n) if n in ids else sheet.filled(n) for n in columns})
    people: dict[str, list[Cells]] = {}
    for row, participant in sheet.filled("participant_id").dropna().items():
        own = people.setdefault(participant.removeprefix("sub-"), [])
        if (cells := table.loc[row].dropna().to_dict()) not in own:
            own.append(cells)
    return people

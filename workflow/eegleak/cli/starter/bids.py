"""A starting config for a BIDS data set."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pandas as pd

from eegleak.cli.starter import columns
from eegleak.cli.starter.claims import propose_claim
from eegleak.cli.starter.draft import Draft, names, quoted
from eegleak.cli.starter.events import MOST_OFFERED, offer_events, read_events, some
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal.events import event_files
from eegleak.sources.bids import CHOICES, person_columns, read_participants
from eegleak.sources.bids_files import eeg_files, entities_of, find_sidecars
from eegleak.sources.parted_ids import visits
from eegleak.sources.recording import Recording
from eegleak.tables.spreadsheets import Sheet

TIMES = ("onset", "duration", "sample", "response_time")


def of_root(root: Path) -> Draft:
    draft, paths = Draft("bids", root), [own[0] for own in eeg_files(root).values()]
    entities = pd.DataFrame(map(entities_of, paths), paths, columns=["sub", *CHOICES])
    present = {entity: sorted(cells.dropna().unique()) for entity, cells in entities.items()}
    varying = [label for label, e in (("task", "task"), ("session", "ses")) if len(present[e]) > 1]
    sites = _guess_people(draft, present["sub"], varying)
    labelled_by = {"task": "task", "session": "ses"}.get(str(draft.guessed.get("label")))
    labels = entities[labelled_by] if labelled_by else pd.Series(dtype="str")
    propose_claim(draft, entities["sub"], entities["ses"], labels, sites)
    draft.offer(*(f"{key}: [{names(present[e])}]" for e, key in CHOICES.items() if present[e]))
    if len(present["acq"]) > 1:
        draft.to_do.append(
            f"If the acquisitions {names(present['acq'])} are different devices, choose one in "
            "dataset.acquisitions."
        )
    of_each_task = list(entities.drop_duplicates("task", keep="last").index)
    _offer_events(draft, list(dict.fromkeys(some(paths) + some(of_each_task))))
    return draft


def _guess_people(draft: Draft, subs: list[str], varying: list[str]) -> pd.Series:
    """`varying` are those of task and session that the files differ in. Returns the sites."""
    people = Sheet(draft.path, pd.DataFrame(index=subs))
    if listed := read_participants(draft.path):  # a row for each participant who has a recording
        ids = listed.filled("participant_id").str.removeprefix("sub-")
        cells = listed.cells.drop(columns=listed.column("participant_id")).set_axis(ids)
        people.cells = cells[~cells.index.duplicated()].reindex(subs)
    persons = person_columns(listed)
    free = [name for name in people.cells if name not in persons]
    label = columns.label(people, free, by_name="task" in varying)
    label = label or ("task" if "task" in varying else None)
    others = [name for name in varying + columns.few_valued(people, free) if name != label]
    if label:
        why = f"or else one of {names(others)}" if others else "the only candidate"
        draft.guess("label", label, why)
        if label != "task":
            columns.guess_label_type(draft, people, label)
    else:
        draft.ask("label", f"Candidates: {names(others)}")
    columns.offer_quantities(draft, people, free)
    if persons:
        draft.guess("subject", persons[0], "as several participants have the same")
    elif joining := visits(subs):
        draft.guess("subject_pattern", joining.pattern, f"as {joining.why}")
    else:
        draft.offer("subject: a column of participants.tsv, if a person has several ids")
    free = [name for name in free if name != label]
    for key, name in columns.groupings(people, free, pd.Series(subs, subs)).items():
        draft.guess(key, name, "by its name")
    columns.guess_covariates(draft, people, free)
    return people.known(str(draft.guessed.get("site", "")))


def _offer_events(draft: Draft, paths: list[Path]) -> None:
    """The events of the usual column, and the other columns that could name them."""
    sidecars = find_sidecars(draft.path, paths)
    recordings = [
        Recording(subject="", name="", path=str(path), sidecars=own)
        for path, own in zip(paths, sidecars, strict=True)
    ]
    listed, others = [], defaultdict(set)
    for file in (Path(own.events) for own in sidecars if own.events):
        with suppress(InputError):
            table = event_files.read_event_table(file, Reading(), is_bids=True)
            listed += event_files.table_events(table, Reading(), is_bids=True)
            usual = event_files.name_column(table, Reading(), is_bids=True)
            for column in table.cells.columns.drop([*TIMES, usual], errors="ignore"):
                others[column].update(table.filled(column).dropna())
    # Where the recordings are not fetched yet, the tables still have the names.
    offer_events(draft, read_events(draft, recordings, Reading()) or listed)
    few = [c for c, own in others.items() if 1 < len(own) <= MOST_OFFERED or (own and c == "value")]
    if few:
        draft.offer(
            *(f"event_column: {quoted(c)}   # its events: {names(sorted(others[c]))}" for c in few),
            advice=f"These columns of events.tsv could give the labels too: {names(few)}. Name one "
            "in dataset.event_column, and its values in dataset.events.",
        )

"""A starting config for a BIDS data set."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import pandas as pd

from eegleak.cli.starter import columns
from eegleak.cli.starter.draft import (
    Draft,
    few_valued,
    names,
    note_label,
    offer_quantities,
    quantities,
    quoted,
)
from eegleak.cli.starter.events import MOST_OFFERED, offer_events, read_events, some
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.core.spreadsheets import Sheet
from eegleak.signal import event_files
from eegleak.sources.bids import CHOICES, person_columns, read_participants
from eegleak.sources.bids_files import SidecarFinder, eeg_files, entities_of
from eegleak.sources.parted_ids import visits
from eegleak.sources.recording import Recording

TIMES = ("onset", "duration", "sample", "response_time")


def draft(root: Path) -> Draft:
    paths = [own[0] for own in eeg_files(root).values()]
    present = {
        key: sorted({value for path in paths if (value := entities_of(path).get(entity))})
        for entity, key in CHOICES.items()
    }
    drafted = Draft("bids", root)
    subs = pd.Series(sorted({entities_of(path)["sub"] for path in paths}), dtype="str")
    varying = [name for name in ("task", "session") if len(present[f"{name}s"]) > 1]
    _guess_people(drafted, subs, read_participants(root), varying)
    for key, values in present.items():
        drafted.lines += [f"# {key}: [{names(values)}]"] * bool(values)
    if len(present["acquisitions"]) > 1:
        drafted.to_do.append(
            f"If the acquisitions {names(present['acquisitions'])} are different devices, choose "
            "one in dataset.acquisitions."
        )

    of_each_task = {entities_of(path).get("task"): path for path in paths}
    sidecars = SidecarFinder(root)
    recordings = [
        Recording(subject="", name="", path=str(path), sidecars=sidecars.of(path))
        for path in dict.fromkeys([*some(paths), *some(list(of_each_task.values()))])
    ]
    _offer_columns(drafted, recordings)
    return drafted


def _guess_people(
    drafted: Draft, subs: pd.Series, listed: Sheet | None, varying: list[str]
) -> None:
    """`varying` are those of task and session that the files differ in."""
    persons = person_columns(listed)
    people = Sheet(drafted.path, pd.DataFrame(index=subs))
    if listed:  # a row for each participant who has a recording
        ids = listed.filled("participant_id").str.removeprefix("sub-")
        cells = listed.cells.drop(columns=listed.column("participant_id")).set_axis(ids)
        people.cells = cells[~cells.index.duplicated()].reindex(subs)
    described = [name for name in people.cells if name not in persons]
    column = columns.label(people, described, by_name=True)
    label = column or ("task" if "task" in varying else columns.label(people, described))
    candidates = varying + [name for name in few_valued(people) if name in described]
    if not label:
        drafted.ask("label", candidates)
    else:
        others = names(name for name in candidates if name != label)
        drafted.guess(
            "label", label, f"or else one of {others}" if others else "the only candidate"
        )
        if label in described and label != "task":
            note_label(drafted, people, label)
    offer_quantities(drafted, "label", quantities(people, described))
    if persons:
        drafted.guess("subject", persons[0], "as several participants have the same")
    elif joining := visits(subs):
        drafted.guess("subject_pattern", joining.pattern, f"as {joining.why}")
    else:
        drafted.lines.append("# subject: a column of participants.tsv, if a person has several ids")
    described = [name for name in described if name != label]
    for key, name in columns.groupings(people, described, subs.set_axis(subs)).items():
        drafted.guess(key, name, "by its name")
    columns.guess_covariates(drafted, people, described)


def _offer_columns(drafted: Draft, recordings: list[Recording]) -> None:
    """The events of the usual column, and the other columns that could name them."""
    opened, listed = read_events(drafted, recordings, Reading()), []
    others: dict[str, set[str]] = defaultdict(set)
    for file in filter(None, [r.sidecars.events for r in recordings if r.sidecars]):
        with suppress(InputError):
            table = event_files.read_event_table(Path(file), Reading(), is_bids=True)
            listed += event_files.table_events(table, Reading(), is_bids=True)
            usual = event_files.name_column(table, Reading(), is_bids=True)
            for column in table.cells.columns.drop([*TIMES, usual], errors="ignore"):
                others[column] |= set(table.filled(column).dropna())
    # Where the recordings are not fetched yet, the tables still have the names.
    offer_events(drafted, opened or listed)
    candidates = {
        name: values
        for name, values in others.items()
        if 1 < len(values) <= MOST_OFFERED or (name == "value" and values)
    }
    for column, values in candidates.items():
        drafted.lines.append(
            f"# event_column: {quoted(column)}   # its events: {names(sorted(values))}"
        )
    if candidates:
        drafted.to_do.append(
            f"These columns of events.tsv could give the labels too: {names(candidates)}. Name one "
            "in dataset.event_column, and its values in dataset.events."
        )

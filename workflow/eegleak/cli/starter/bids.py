"""A starting config for a BIDS data set."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from eegleak.cli.starter.draft import Draft, few_valued, names, offer_quantities, quantities, quoted
from eegleak.cli.starter.events import MOST_OFFERED, offer_events, read_events, some
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError
from eegleak.signal import event_files
from eegleak.sources.bids import CHOICES, person_columns, read_participants
from eegleak.sources.bids_files import SidecarFinder, eeg_files, entities_of
from eegleak.sources.recording import Recording

TIMES = ("onset", "duration", "sample", "response_time")


def draft(root: Path) -> Draft:
    paths = [own[0] for own in eeg_files(root).values()]
    present = {
        key: sorted({value for path in paths if (value := entities_of(path).get(entity))})
        for entity, key in CHOICES.items()
    }
    people = read_participants(root)
    persons = person_columns(people)
    columns = [name for name in (few_valued(people) if people else ()) if name not in persons]
    drafted = Draft("bids", root)
    varying = [name for name in ("task", "session") if len(present[f"{name}s"]) > 1]
    drafted.ask("label", varying + columns)
    if people:
        described = people.cells.columns.drop([people.column("participant_id"), *persons])
        offer_quantities(drafted, "label", quantities(people, described))
    if persons:
        drafted.ask_in_words(
            "subject",
            f"Several participants have the same {names(persons)}. Name that column if they are "
            "one person.",
        )
    else:
        drafted.lines.append("# subject: a column of participants.tsv, if a person has several ids")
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

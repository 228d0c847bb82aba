"""The check that no event is lost between a file and the window table."""

from collections import Counter, defaultdict

import pandas as pd

from eegleak.core.errors import InputError
from eegleak.core.files import Json

EVERY_VALUE = "any value"
SKIPPED = "in a file that is left out"


def account_for_events(surveyed: Json | None, noted: list[Json], labels: pd.Series) -> Json | None:
    """For each label, the events and windows that were found, kept and dropped.

    The survey counts the events in the files, each person's job says what became of them, and
    `labels` are the rows that arrived. The three are made apart, and must agree. An event is kept
    if one of its windows is.
    """
    if not surveyed:
        return None
    fates: dict[str, Counter[str]] = defaultdict(Counter)
    laid_out, lost = Counter[str](), Counter[str]()
    for note in noted:
        laid_out.update(note["laid_out"])
        for entry in note["events"]:
            fates[entry["label"]][entry["reason"]] += entry["events"]
        for entry in note["dropped"]:
            lost[entry["label"]] += entry["windows"]
    for label, count in surveyed["in_skipped_files"].items():
        fates[label][SKIPPED] += count

    rows, accounts = Counter(labels), []
    for label in sorted({*surveyed["found"], *fates, *laid_out, *rows}):
        found, kept = surveyed["found"].get(label, 0), fates[label].pop("", 0)
        if found != kept + fates[label].total() or laid_out[label] != rows[label] + lost[label]:
            raise InputError(
                f"The events of the label '{label}' do not add up: {found} were found, {kept} kept "
                f"and {fates[label].total()} dropped, and of their {laid_out[label]} windows "
                f"{rows[label]} were kept and {lost[label]} dropped. If dataset.reader gives other "
                "events from call to call, correct it. Otherwise this is a bug: please report it."
            )
        accounts.append(
            {"label": label, "found": found, "kept": kept, "dropped": dict(fates[label])}
            | {"windows_kept": rows[label], "windows_dropped": lost[label]}
        )
    return {"labels": accounts, "unmatched": surveyed["unmatched"]}


def pooled(events: Json | None) -> Json | None:
    """One account for all labels, where they are the many values of a number."""
    if not events:
        return None
    accounts = events["labels"]
    counts = ("found", "kept", "windows_kept", "windows_dropped")
    total: Json = {key: sum(account[key] for account in accounts) for key in counts}
    total["dropped"] = dict(sum((Counter(a["dropped"]) for a in accounts), Counter[str]()))
    return events | {"labels": [{"label": EVERY_VALUE, **total}]}

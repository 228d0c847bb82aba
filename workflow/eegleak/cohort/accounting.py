"""The check that no event is lost between a file and the window table."""

from collections import Counter, defaultdict

import pandas as pd

from eegleak.cohort.results import Events, LabelAccount
from eegleak.core.errors import InputError
from eegleak.signal.results import SurveyedEvents, WindowNotes

EVERY_VALUE = "any value"


def account_for_events(
    surveyed: SurveyedEvents, notes: list[WindowNotes], labels: pd.Series, is_number: bool = False
) -> Events:
    """For each label, the events and windows that were found, kept and dropped.

    The survey counts the events in the files, each person's job says what became of them, and
    `labels` are the rows that arrived. The three are made apart, and must agree. The many values
    of a number share one account.
    """
    fates: dict[str, Counter[str]] = defaultdict(Counter)
    laid_out, lost, rows = Counter[str](), Counter[str](), Counter(labels)
    for own in notes:
        laid_out.update(own.laid_out)
        for label, reasons in own.events.items():
            fates[label].update(reasons)
        for entry in own.dropped:
            lost[entry.label] += entry.windows
    for label, count in surveyed.in_skipped_files.items():
        fates[label]["in a file that is left out"] += count

    def account(name: str, labels: list[str]) -> LabelAccount:
        reasons = sum((fates[label] for label in labels), Counter[str]())
        return LabelAccount(
            label=name,
            found=sum(surveyed.found[label] for label in labels),
            kept=reasons.pop("", 0),
            dropped=reasons,
            windows_kept=sum(rows[label] for label in labels),
            windows_dropped=sum(lost[label] for label in labels),
        )

    every = sorted({*surveyed.found, *fates, *laid_out, *rows})
    accounts = [account(label, [label]) for label in every]
    for a in accounts:
        dropped, windows = sum(a.dropped.values()), laid_out[a.label]
        if a.found != a.kept + dropped or windows != a.windows_kept + a.windows_dropped:
            raise InputError(
                f"The events of the label '{a.label}' do not add up: {a.found} were found, "
                f"{a.kept} kept and {dropped} dropped, and of their {windows} windows "
                f"{a.windows_kept} were kept and {a.windows_dropped} dropped. If dataset.reader "
                "gives other events from call to call, correct it. Otherwise this is a bug: please "
                "report it."
            )
    accounts = [account(EVERY_VALUE, every)] if is_number else accounts
    return Events(labels=accounts, unmatched=surveyed.unmatched)

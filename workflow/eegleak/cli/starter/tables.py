"""A starting config for one table of features or samples."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eegleak.cli.starter import columns
from eegleak.cli.starter.draft import (
    MOST_CLASSES,
    Draft,
    few_valued,
    names,
    note_label,
    offer_quantities,
    quantities,
)
from eegleak.cohort.columns import MEASURED, suspect_features
from eegleak.config.datasets import Table
from eegleak.core.errors import InputError
from eegleak.core.spreadsheets import FIRST_ROWS, Sheet, read_sheet
from eegleak.core.window_table import feature_names
from eegleak.sources.column_names import DOUBTFUL, ID, spelled, split_unit
from eegleak.sources.feature_table import read_table
from eegleak.sources.parted_ids import pieces, visits
from eegleak.sources.sample_columns import why_samples

KEYS = {
    "session": rf"(session|visit|night){ID}",
    "recording": rf"(recording|run|file){ID}",
    "trial": rf"trial{ID}",
    "stimulus": rf"(stimulus|video|movie){ID}",
}
COUNTER = rf"(epoch|window|segment)(idx|index|{ID})"
TIME = r"onset|time|start(time)?"
# Bookkeeping, and what a clinic knows of a person without their EEG.
NO_FEATURE = (
    rf"unnamed\d+|column1|index|row|(epoch|window|segment|sample)(idx|index|{ID})|split|fold|.*date|"
    r"timestamp|offset|(end|stop)(time)?|education|iq|bmi|weight|height|hand(edness)?|medication|"
    r"(mmse|moca|cdr|adas|updrs|bdi|hamd|hdrs|phq|gad|panss|madrs|ados|stai|psqi|nihss)(\d*|total|score|i+)"
)
AN_ID_WITHIN = r"(?i)(?<![a-z])((?:s|p|sub|subj|subject|patient|participant)[-_ ]?\d+)"
MOST_PEOPLE_WITHOUT_AGES = 500
MOST_PEOPLE = 5000


def draft(file: Path) -> Draft:
    sheet = read_sheet(file)
    drafted = Draft("table", file, has_signal=False)
    free = list(sheet.cells)
    person = columns.person(sheet)
    label = columns.label(sheet, [name for name in free if name != person])
    keys: dict[str, Any] = _guess_person(drafted, sheet, person, label)
    subjects = sheet.filled(keys.get("subject", ""))
    if "subject_pattern" in keys:
        subjects = subjects.str.extract(keys["subject_pattern"])[0]
    elif keys.get("subject") == "row":
        subjects = sheet.cells.index.to_series()
    free = [name for name in free if name not in (keys.get("subject"), label)]
    if label:
        keys["label"] = label
        drafted.guess(
            "label", label, f"with {names(sorted(sheet.known(label).dropna().unique())[:6])}"
        )
        keys["label_type"] = "number" if note_label(drafted, sheet, label) else "class"
    else:
        drafted.ask("label", [name for name in few_valued(sheet) if name in free])
        offer_quantities(
            drafted, "label", quantities(sheet, spelled(f"{columns.AGE}|.*score", free))
        )
    if why := why_samples(sheet, subjects.nunique() or 1):
        drafted.has_signal = True
        drafted.ask_in_words("sampling_rate", f"The rows look like samples of a signal: {why}.")
        drafted.lines.append("# unit: uV")

    described = _describing(sheet, free, subjects, has_windows=not why)
    for key in (*KEYS, "site", "family", "time", "duration"):
        if key in described:
            is_counted = described[key] == "row"
            drafted.guess(
                key, described[key], "as a column counts them up" if is_counted else "by its name"
            )
        else:
            drafted.lines.append(
                f"# {key}: a column" + ", or row if the rows are in time order" * (key == "time")
            )
    keys |= described | {"covariates": columns.guess_covariates(drafted, sheet, free)}
    free = [name for name in free if name not in (*described.values(), *keys["covariates"])]
    named = "|".join(
        [NO_FEATURE, columns.NO_LABEL, columns.ANY_ID, *columns.LABELS[:3], *KEYS.values()]
    )
    known = spelled(f"{named}|.*label.*|{DOUBTFUL['family']}" + f"|{TIME}" * (not why), free)
    ignored = [n for n in free if n in known or columns.is_id(n) or not sheet.is_numeric(n)]
    if {"subject", "label"} <= keys.keys() and not why:
        ignored += _give_aways(drafted, Table(kind="table", path=str(file), ignore=ignored, **keys))
    rest = f"every other column is a {'channel' if why else 'feature'}"
    if ignored:
        drafted.guess("ignore", ignored, f"as these describe a person or a row; {rest}")
    else:
        drafted.lines.append(f"# ignore: []   # {rest}")
    if not why and (kept := [name for name in free if name not in ignored]):
        kept.sort(key=lambda name: bool(MEASURED.search(name.lower())))
        drafted.guesses.append(
            f"The features are {names(kept)}. Add any that is not from the EEG to dataset.ignore."
        )
    return drafted


def _guess_person(
    drafted: Draft, sheet: Sheet, column: str | None, label: str | None
) -> dict[str, str]:
    """The keys subject and subject_pattern. A column that may name recordings is no guess."""
    labels = sheet.known(label) if label else None
    loose = spelled(f"{columns.ANY_ID}|{KEYS['recording']}|column1|unnamed0?", sheet.cells)
    for name in [column] if column else loose:
        ids = sheet.filled(name).fillna("")
        pattern, why = None, ""
        if joining := visits(ids.unique()) or pieces(ids, labels):
            pattern, why = joining.pattern, joining.why
        within = ids.str.extract(AN_ID_WITHIN)[0]
        if not column and not within.hasnans and 2 < within.nunique() < ids.nunique():
            pattern, why = AN_ID_WITHIN, f"{ids.iloc[0]!r} holds the id {within.iloc[0]!r}"
        is_id = spelled(columns.ANY_ID, [name]) and (
            not ids.is_unique or _rows_are_people(sheet, labels)
        )
        if column or pattern or is_id:
            people = ids.str.extract(pattern)[0] if pattern else ids
            drafted.guess("subject", name, f"for {people.nunique():,} people")
            if not pattern:
                drafted.lines.append("# subject_pattern: '_(S\\d+)_'   # if the id is part of that")
                return {"subject": name}
            drafted.guess("subject_pattern", pattern, f"as {why}")
            return {"subject": name, "subject_pattern": pattern}
    first = sheet.cells.head(FIRST_ROWS).nunique()
    repeating = first.index[first <= min(len(sheet.cells), FIRST_ROWS) / 2]
    candidates = [
        name
        for name in sheet.cells
        if name != label and (name in repeating or not sheet.is_numeric(name))
    ]
    harmless = spelled("|".join([NO_FEATURE, columns.NO_LABEL, *columns.LABELS]), candidates)
    could_be_ids = any(_repeats_as_ids(sheet, name) for name in candidates if name not in harmless)
    if not could_be_ids and _rows_are_people(sheet, labels):
        why = "so each row is another person. If anyone has two rows, the score will be too high"
        drafted.guess("subject", "row", why)
        return {"subject": "row"}
    drafted.ask_in_words(
        "subject",
        f"Candidates: {names(candidates) or 'none found'}, or row if each row is another person.",
    )
    return {}


def _repeats_as_ids(sheet: Sheet, name: str) -> bool:
    cells = sheet.known(name).dropna()
    is_in_runs = (cells != cells.shift()).sum() == cells.nunique()
    return 2 < cells.nunique() <= len(cells) / 1.5 and (is_in_runs or not sheet.is_numeric(name))


def _rows_are_people(sheet: Sheet, labels: pd.Series | None) -> bool:
    """Few rows, of which neighbours are no more alike than others, as one person's would be."""
    most = MOST_PEOPLE if spelled(columns.AGE, sheet.cells) else MOST_PEOPLE_WITHOUT_AGES
    if labels is None or len(sheet.cells) > most:
        return False
    text = sheet.cells.iloc[:, :300].astype("str").apply(lambda cells: cells.str.replace(",", "."))
    ranks = text.apply(pd.to_numeric, errors="coerce").rank()
    if labels.nunique() <= MOST_CLASSES:
        ranks -= ranks.groupby(labels).transform("mean")
    ranks = ranks.loc[:, ranks.std() > 1e-9]
    return bool(
        ranks.size and ranks.corrwith(ranks.shift()).median() < 0.1 + 1 / np.sqrt(len(ranks))
    )


def _describing(
    sheet: Sheet, free: list[str], subjects: pd.Series, has_windows: bool
) -> dict[str, str]:
    """The columns for the optional keys, of those that a run would accept."""
    found = columns.groupings(sheet, free, subjects)
    for key, pattern in KEYS.items():
        for name in spelled(pattern, free):
            if not sheet.known(name).hasnans:
                found.setdefault(key, name)
    if "stimulus" in found:
        found.setdefault("recording", found["stimulus"])
    within = {key: sheet.filled(found.get(key, "")) for key in ("session", "recording")}
    for key, pattern in (("time", TIME), ("duration", "duration")) if has_windows else ():
        for name in spelled(pattern, free):
            cells = sheet.known(name)
            is_clock = not pd.DataFrame(within).assign(who=subjects, at=cells).duplicated().any()
            in_seconds = split_unit(name)[1][:1] in ("", "s") and sheet.is_numeric(name)
            fits = is_clock and not subjects.is_unique if key == "time" else "time" in found
            if fits and in_seconds and not cells.hasnans:
                found.setdefault(key, name)
    for name in spelled(COUNTER, free) if has_windows and not subjects.is_unique else ():
        counts = pd.to_numeric(sheet.known(name), errors="coerce")
        steps = counts.groupby([subjects, *(part.fillna("") for part in within.values())]).diff()
        if steps.notna().any() and (steps.dropna() > 0).all():
            found.setdefault("time", "row")
    return found


def _give_aways(drafted: Draft, dataset: Table) -> list[str]:
    """Read the table as a run would, and name the columns that it would be suspicious of."""
    try:
        table, _ = read_table(drafted.path, dataset)
    except InputError as error:
        drafted.to_do.append(f"A run would stop at {error}")
        return []
    features = table[feature_names(table.columns)]
    found = [suspect["column"] for suspect in suspect_features(table, features, "")]
    if len(table) < 3 * table["subject"].nunique():
        # Too few rows to see what is constant within a person, but scores are whole numbers.
        whole = [
            n for n in features.columns[~(features % 1 > 0).any()] if not MEASURED.search(n.lower())
        ]
        found += [name for name in whole if name not in found] * (
            2 * len(whole) < features.shape[1]
        )
    return found if len(found) < features.shape[1] else []

"""A starting config for one table of features or samples."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.cli.starter import columns
from eegleak.cli.starter.claims import for_one_person, propose_claim
from eegleak.cli.starter.draft import Draft, names
from eegleak.cohort.columns import MEASURED, suspect_features
from eegleak.config.datasets import Table
from eegleak.core.window_table import feature_names
from eegleak.core.wording import counted
from eegleak.sources.column_names import ANY_ID, DOUBTFUL, ID, spelled, split_unit
from eegleak.sources.feature_table import read_table
from eegleak.sources.parted_ids import Joining, pieces, visits
from eegleak.sources.sample_columns import FEWEST_SAMPLES_A_PERSON, clock_column, why_samples
from eegleak.sources.table_rows import THE_ONE_PERSON
from eegleak.tables.spreadsheets import FIRST_ROWS, Sheet, read_sheet

KEYS = ("session", "recording", "trial", "stimulus")
COUNTER = rf"(epoch|window|segment)(idx|index|{ID})"
TIME = r"onset|time|start(time)?"
# Bookkeeping, and what a clinic knows of a person without their EEG.
NO_FEATURE = (
    rf"unnamed\d+|column1|index|row|{COUNTER}|sample(idx|index|{ID})|.*date|timestamp|offset|"
    rf"(end|stop)(time)?|education|iq|bmi|weight|height|medication|{columns.NO_LABEL}|"
    rf"{columns.RATING}|"
    r"(mmse|moca|cdr|adas|updrs|bdi|hamd|hdrs|phq|gad|panss|madrs|ados|stai|psqi|nihss)"
    r"(\d*|total|score|i+)"
)
ENDS_AS_AN_ID = re.compile(r"(^|[\W_])(?i:id|no|nr)\W*$|[a-z]I[Dd]$")
AN_ID_WITHIN = r"(?i)(?<![a-z])((?:s|p|sub|subj|subject|patient|participant)[-_ ]?\d+)"
MOST_PEOPLE_WITHOUT_AGES = 500
MOST_PEOPLE = 5000


def of_rows(file: Path) -> Draft:
    sheet, draft = read_sheet(file), Draft("table", file, has_signal=False)
    person = columns.person(sheet)
    label = columns.label(sheet, [name for name in sheet.cells if name != person])
    ratings = [n for n in spelled(columns.RATING, sheet.cells) if sheet.known(n).nunique() > 1]
    if not label and len(ratings) == 1:
        label = ratings[0]
    subjects = _guess_person(draft, sheet, person, label)
    free = [name for name in sheet.cells if name not in (draft.guessed.get("subject"), label)]
    if label:
        examples = sorted(sheet.known(label).dropna().unique())[:6]
        draft.guess("label", label, f"with {names(examples)}")
        columns.guess_label_type(draft, sheet, label)
    else:
        _ask_label(draft, sheet, free)
    if why := why_samples(sheet, subjects.nunique() or 1):
        draft.has_signal = True
        draft.ask("sampling_rate", f"The rows look like samples of a signal: {why}.")
        draft.offer("unit: uV")

    described = _describing(sheet, free, subjects, has_windows=not why)
    sessions, sites = (sheet.known(described.get(key, "")) for key in ("session", "site"))
    propose_claim(draft, subjects, sessions, sheet.known(label or ""), sites)
    if subjects.nunique() == 1 and not described.keys() & {"time", "trial"}:
        if not why:
            draft.to_do.append("A score within one person needs dataset.time or dataset.trial.")
        elif not clock_column(sheet.cells.columns):
            described["time"] = "row"
    in_order = "as samples follow each other" if why else "as a column counts them up"
    for key in (*KEYS, "site", "family", "time", "duration"):
        if name := described.get(key):
            draft.guess(key, name, in_order if name == "row" else "by its name")
        else:
            or_row = ", or row if the rows are in time order" if key == "time" else ""
            draft.offer(f"{key}: a column{or_row}")
    used = [*described.values(), *columns.guess_covariates(draft, sheet, free)]
    _guess_ignored(draft, sheet, [name for name in free if name not in used])
    return draft


def _ask_label(draft: Draft, sheet: Sheet, free: list[str]) -> None:
    """Offer columns with few values, and numbers that are named as labels or stay for some rows."""
    places = spelled(f"{DOUBTFUL['trial']}|{COUNTER}|{TIME}", free)
    free = [name for name in free if name not in places]
    top = sheet.cells.head(FIRST_ROWS)[free]
    steady = top.columns[(top != top.shift()).mean() <= 0.5]
    named = spelled(f"{columns.AGE}|.*score|{columns.RATING}", free)
    parts = spelled("|".join(DOUBTFUL[key] for key in KEYS), free)
    quantities = [name for name in dict.fromkeys([*named, *steady]) if name not in parts]
    quantities = [n for n in quantities if sheet.is_numeric(n) and sheet.known(n).nunique() > 2]
    found = dict.fromkeys([*columns.few_valued(sheet, free), *quantities])
    draft.ask("label", f"Candidates: {names(sorted(found, key=parts.__contains__))}")
    columns.offer_quantities(draft, sheet, quantities)


def _guess_person(draft: Draft, sheet: Sheet, column: str | None, label: str | None) -> pd.Series:
    """Whose each row is, if that can be told. A column that may name recordings is no guess."""
    labels = sheet.known(label) if label else None
    loose = spelled(f"{ANY_ID}|{DOUBTFUL['recording']}|column1|unnamed0?", sheet.cells)
    for name in [column] if column else loose:
        ids = sheet.filled(name).fillna("")
        joining = visits(ids.unique()) or pieces(ids, labels)
        within = ids.str.extract(AN_ID_WITHIN)[0]
        if not column and not within.hasnans and 2 < within.nunique() < ids.nunique():
            why = f"{ids.iloc[0]!r} holds the id {within.iloc[0]!r}"
            joining = Joining(why, AN_ID_WITHIN, list(ids))
        is_named = spelled(ANY_ID, [name])
        if column or joining or (is_named and (not ids.is_unique or _are_people(sheet, labels))):
            people = ids.str.extract(joining.pattern)[0] if joining else sheet.filled(name)
            draft.guess("subject", name, f"for {counted(people.nunique(), 'person', 'people')}")
            if joining:
                draft.guess("subject_pattern", joining.pattern, f"as {joining.why}")
            else:
                draft.offer("subject_pattern: '_(S\\d+)_'   # if the id is part of that")
            return people
    repeats = sheet.cells.head(FIRST_ROWS).nunique() <= min(len(sheet.cells), FIRST_ROWS) / 2
    candidates = [n for n in sheet.cells if n != label and (repeats[n] or not sheet.is_numeric(n))]
    harmless = spelled("|".join([NO_FEATURE, *columns.LABELS]), candidates)
    could_be_ids = any(_repeats_as_ids(sheet, name) for name in candidates if name not in harmless)
    parts = spelled(f"{DOUBTFUL['session']}|{DOUBTFUL['trial']}", sheet.cells)
    comes_again = any(sheet.known(name).nunique() > 1 for name in parts)
    if not could_be_ids and not comes_again and _are_people(sheet, labels):
        why = "so each row is another person. If anyone has two rows, the score will be too high"
        draft.guess("subject", "row", why)
        return sheet.cells.index.to_series()
    if why_samples(sheet, 1) and not any(
        _could_part_samples(sheet, n) for n in {*candidates, *loose}
    ):
        draft.offer("subject: a column, if these are several people's samples")
        return pd.Series(THE_ONE_PERSON, sheet.cells.index)
    sessions = sheet.known(next(iter(spelled(DOUBTFUL["session"], sheet.cells)), ""))
    claim = for_one_person(sessions, sheet.known(label or ""))
    draft.ask(
        "subject",
        f"Candidates: {names(candidates)}, or row if each row is another person. If all are one "
        f"person's, remove this key and set claim: {claim}.",
    )
    return sheet.filled("")


def _repeats_as_ids(sheet: Sheet, name: str) -> bool:
    cells = sheet.known(name).dropna()
    is_in_runs = (cells != cells.shift()).sum() == cells.nunique()
    return 2 < cells.nunique() <= len(cells) / 1.5 and (is_in_runs or not sheet.is_numeric(name))


def _could_part_samples(sheet: Sheet, name: str) -> bool:
    """Whether a column changes as seldom as an id would among samples."""
    cells = sheet.filled(name).fillna("")
    return 1 < (cells != cells.shift()).sum() <= len(
        cells
    ) / FEWEST_SAMPLES_A_PERSON or not sheet.is_numeric(name)


def _are_people(sheet: Sheet, labels: pd.Series | None) -> bool:
    """Few rows, of which neighbours are no more alike than others, as one person's would be."""
    most = MOST_PEOPLE if spelled(columns.AGE, sheet.cells) else MOST_PEOPLE_WITHOUT_AGES
    if labels is None or len(sheet.cells) > most:
        return False
    text = sheet.cells.iloc[:, :300].astype("str").apply(lambda cells: cells.str.replace(",", "."))
    ranks = text.apply(pd.to_numeric, errors="coerce").rank()
    if labels.nunique() <= columns.MOST_CLASSES:
        ranks -= ranks.groupby(labels).transform("mean")
    ranks = ranks.loc[:, ranks.std() > 1e-9]
    return ranks.size > 0 and ranks.corrwith(ranks.shift()).median() < 0.1 + 1 / np.sqrt(len(ranks))


def _describing(sheet: Sheet, free: list[str], who: pd.Series, has_windows: bool) -> dict[str, str]:
    """The columns for the optional keys, of those that a run would accept."""
    found = columns.groupings(sheet, free, who)
    for key in KEYS:
        for name in spelled(DOUBTFUL[key], free):
            if not sheet.known(name).hasnans:
                found.setdefault(key, name)
    if "stimulus" in found:
        found.setdefault("recording", found["stimulus"])
    if not has_windows or who.is_unique:
        return found

    def in_seconds(pattern: str) -> list[str]:
        named = [name for name in spelled(pattern, free) if split_unit(name)[1][:1] in ("", "s")]
        return [name for name in named if sheet.is_numeric(name) and not sheet.known(name).hasnans]

    parts = (who, *(sheet.filled(found.get(key, "")) for key in ("session", "recording")))
    recordings = [part.fillna("") for part in parts]
    for name in in_seconds(TIME):
        if pd.MultiIndex.from_arrays([*recordings, sheet.known(name)]).is_unique:
            found.setdefault("time", name)
    if "time" in found and (durations := in_seconds("duration")):
        found["duration"] = durations[0]
    for name in spelled(COUNTER, free):
        steps = pd.to_numeric(sheet.known(name), errors="coerce").groupby(recordings).diff()
        if steps.min() > 0:
            found.setdefault("time", "row")
    return found


def _guess_ignored(draft: Draft, sheet: Sheet, free: list[str]) -> None:
    patterns = [NO_FEATURE, ANY_ID, *columns.LABELS[:3], ".*label.*"]
    patterns += [DOUBTFUL[key] for key in (*KEYS, "family")] + ([] if draft.has_signal else [TIME])
    named = spelled("|".join(patterns), free)
    ignored = [n for n in free if n in named or ENDS_AS_AN_ID.search(n) or not sheet.is_numeric(n)]
    if {"subject", "label"} <= draft.guessed.keys() and not draft.has_signal:
        with draft.trying_as_a_run():
            keys = {"kind": "table", "path": "-", "ignore": ignored}
            ignored += _give_aways(draft.path, Table.model_validate(draft.guessed | keys))
    rest = f"every other column is a {'channel' if draft.has_signal else 'feature'}"
    if ignored:
        draft.guess("ignore", ignored, f"as these describe a person or a row; {rest}")
    else:
        draft.offer(f"ignore: []   # {rest}")
    if not draft.has_signal and (kept := [name for name in free if name not in ignored]):
        kept.sort(key=lambda name: bool(MEASURED.search(name.lower())))
        remedy = "Add any that is not from the EEG to dataset.ignore."
        draft.guesses.append(f"The features are {names(kept)}. {remedy}")


def _give_aways(file: Path, dataset: Table) -> list[str]:
    """Read the table as a run would, and name the columns that it would be suspicious of."""
    table, _ = read_table(file, dataset)
    features = table[feature_names(table.columns)]
    found = [suspect["column"] for suspect in suspect_features(table, features, "")]
    # Too few rows do not show what is constant within a person, but scores are whole numbers.
    whole = features.columns[~(features % 1 > 0).any()]
    scores = [name for name in whole if not MEASURED.search(name.lower())]
    if len(table) < 3 * table["subject"].nunique() and 2 * len(scores) < features.shape[1]:
        found += [name for name in scores if name not in found]
    return found if len(found) < features.shape[1] else []

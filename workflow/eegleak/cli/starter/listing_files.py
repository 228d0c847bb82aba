"""The sheet for a folder of recordings, from their names and from a table that lies among them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from eegleak.cli.starter import columns
from eegleak.cli.starter.draft import Draft, names, quoted
from eegleak.cli.starter.file_names import read_names
from eegleak.cli.starter.finding_files import Paired
from eegleak.core.errors import InputError
from eegleak.core.wording import counted
from eegleak.files.paths import native_path
from eegleak.sources.column_names import MAY_NAME_PEOPLE, SPELLINGS, chooses_rows, grouping, spelled
from eegleak.sources.ids import bare_id
from eegleak.tables.spreadsheets import Sheet, header_key, read_sheet

LARGEST_TABLE_BYTES = 5e6
MOST_TABLES = 10
MOST_COLUMNS = 30
BY_NAME = "the names of the files and folders"


def small_tables(files: Iterable[Path]) -> list[Sheet]:
    sheets = []
    for file in sorted(files, key=lambda file: len(file.parts))[:MOST_TABLES]:
        with suppress(InputError):
            if file.stat().st_size < LARGEST_TABLE_BYTES:
                sheets.append(read_sheet(file))
    return sheets


def listed(draft: Draft, folder: Path, files: Paired, tables: list[Sheet]) -> pd.DataFrame:
    """A row for each recording, with what can be guessed of it."""
    relative = [file.relative_to(folder) for file in files]
    named = read_names(relative)
    rows = pd.DataFrame({"path": [file.absolute().as_posix() for file in files]})
    rows = rows.assign(subject=None, label=None).assign(**named.columns)
    origins = dict.fromkeys(named.columns, BY_NAME)
    if has_events := any(files.values()):
        rows["annotations"] = [file and file.absolute().as_posix() for file in files.values()]
        rows["label"] = None
    has_label = rows["label"].notna().any() or has_events or named.numbered is not None
    for sheet in tables:
        if (told := _by_file(sheet, relative)) is None:
            told = _by_person(draft, sheet, rows, has_label)
        if told is not None:
            rows = rows.drop(columns=list(map(header_key, told)), errors="ignore").join(told)
            origins |= dict.fromkeys(told, sheet.path.name)
            break
    if rows["label"].isna().all() and named.numbered is not None and not has_events:
        rows["label"], origins["label"] = named.numbered, "the number beside each id"

    if rows["subject"].notna().all():
        people = counted(rows["subject"].nunique(), "person", "people")
        remedy = "If anyone has two ids there, give them one."
        if rows["subject"].nunique() == 1:
            remedy = "If they are several people's, correct the column subject."
        draft.guess_in_words(
            f"{draft.path} has {counted(len(files), 'recording')} of {people}, going by "
            f"{origins['subject']}: {relative[0].as_posix()} is of "
            f"{quoted(rows['subject'].iloc[0])}. {remedy}"
        )
        if named.doubt and origins["subject"] == BY_NAME:
            draft.guess_in_words(named.doubt)
    else:
        draft.to_do.append(f"Fill in the column subject in {draft.path}. The names do not tell.")
    if classes := sorted(rows["label"].dropna().unique()):
        draft.guess_in_words(f"The labels are {names(classes[:12])}, going by {origins['label']}.")
        if named.pooled and origins["label"] == BY_NAME:
            draft.guess_in_words(
                f"The names also hold {names(named.pooled)}, which are pooled in each class. If "
                f"those are the classes, correct the column label in {draft.path}."
            )
        if "onset" not in map(header_key, rows):
            rows["label"] = rows["label"].fillna("n/a")
    return rows[list(dict.fromkeys(["subject", "path", "label", *rows]))].reset_index(drop=True)


def _matched(
    sheet: Sheet, candidates: Iterable[str], wanted: pd.Series, key: Callable[[str], Hashable]
) -> tuple[str, pd.DataFrame] | None:
    """A column that names most of `wanted`, and the table's rows under the places of those."""
    if wanted.hasnans or len(set(map(key, wanted))) < wanted.nunique():
        return None
    for name in candidates:
        rows = defaultdict(list)
        for row, cell in sheet.known(name).dropna().items():
            rows[key(cell)].append(row)
        pairs = [(place, row) for place, text in wanted.items() for row in rows[key(text)]]
        if 2 * len(dict(pairs)) > len(wanted):
            places, found = map(list, zip(*pairs, strict=True))
            return name, sheet.cells.loc[found].set_axis(places)
    return None


def _by_file(sheet: Sheet, files: list[Path]) -> pd.DataFrame | None:
    """Every column of a table that lists the files, with its person and label under those names."""
    wanted, first = pd.Series(map(Path.as_posix, files)), sheet.cells.columns[:MOST_COLUMNS]
    match = _matched(sheet, first, wanted, native_path)
    match = match or _matched(sheet, first, wanted, lambda text: native_path(text).name)
    if not match:
        return None
    free = [name for name in sheet.cells if name != match[0] and header_key(name) != "path"]
    person = columns.person(Sheet(sheet.path, sheet.cells[free]))
    label = columns.label(sheet, [name for name in free if name != person])
    renamed = {name: key for key, name in (("subject", person), ("label", label)) if name}
    kept = [n for n in free if n in renamed or header_key(n) not in ("subject", "label")]
    told = match[1][kept].rename(columns=renamed)
    return told.astype("str").mask(told.isna() | (told == ""))


def _by_person(
    draft: Draft, sheet: Sheet, rows: pd.DataFrame, has_label: bool
) -> pd.DataFrame | None:
    """What a table of participants says of each row's person."""
    first, subjects = sheet.cells.columns[:MOST_COLUMNS], rows["subject"]
    ids = spelled(MAY_NAME_PEOPLE, first)
    words = ids + [name for name in first if not sheet.is_numeric(name)]
    stems = rows["path"].map(lambda path: Path(path).stem)
    starts = stems.str.extract(r"^(\D+\d+)")[0]  # HC_01 of HC_01_rest
    match = (
        _matched(sheet, words, stems, bare_id)
        or _matched(sheet, words, subjects, bare_id)
        or _matched(sheet, ids, subjects, lambda text: bare_id(re.sub(r"^\D+", "", text)))  # 7, S07
    )
    if not match and subjects.groupby(starts).nunique().max() == 1:
        match = _matched(sheet, words, starts, bare_id)
    if not match:
        if ids and columns.covariates(sheet, list(first)):
            draft.to_do.append(
                f"The ids in {sheet.path} do not match the files' names, so it was not used. To "
                f"check age or sex, add them to {draft.path} and to dataset.covariates."
            )
        return None
    if not match[1].index.is_unique:
        draft.to_do.append(f"{sheet.path} has several rows for one person, so it was not used.")
        return None
    people = Sheet(sheet.path, match[1].reindex(rows.index))
    free = [name for name in people.cells if name != match[0]]
    chosen = columns.groupings(people, free, subjects)
    if label := columns.label(people, free, by_name=has_label):
        chosen["label"] = label
    for name in grouping(people, SPELLINGS["subject"], free, subjects):
        if not people.known(name).hasnans:
            chosen["subject"] = name
    others = [*columns.covariates(people, free), *chooses_rows(people, free)]
    chosen |= {name: name for name in others if name not in chosen.values()}
    return pd.DataFrame({key: people.known(name) for key, name in chosen.items()}, rows.index)

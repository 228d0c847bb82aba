"""`eegleak init`: a commented config for the data at a path. It lists choices and makes none."""

import csv
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from eegleak.core.errors import InputError, listing
from eegleak.core.paths import native_path
from eegleak.core.spreadsheets import SUFFIXES, Sheet, header_key, read_sheet
from eegleak.sources import bids
from eegleak.sources.manifest import RECORDING_SUFFIXES

MOST_CLASSES = 12
FILES_READ_FOR_EVENTS = 3
SIGNAL_SETTINGS = """\
# filter: {low: 1, high: 40}
# window: {seconds: 4, overlap: 0}
# bad_channels: error   # or common, interpolate, skip_file
"""
OTHER_SETTINGS = """\
# classifiers: [logistic, svm, forest]
# analyses: [balanced, identity, per_subject, verdict, ladder, nulls]
"""


@dataclass
class Starter:
    """`lines` stand under `dataset`. `to_do` is what the user must fill in."""

    kind: str
    path: Path
    lines: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)

    def ask(self, key: str, candidates: Iterable[str]) -> None:
        names = _names(candidates) or "none found"
        self.lines.append(f"{key}:   # FILL IN. Candidates: {names}")
        self.to_do.append(f"Fill in dataset.{key}. Candidates: {names}")


def write_starter(path: Path, output: Path) -> list[str]:
    """Write the config, and return what is left to do."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    _check_is_new(output)
    starter = _folder(path, output) if path.is_dir() else _file(path)
    name = re.sub(r"[^\w.-]+", "-", path.resolve().stem).strip("-.")[:60] or "audit"
    dataset = [f"kind: {starter.kind}", f"path: {_quoted(starter.path.as_posix())}", *starter.lines]
    output.write_text(
        "# A starting config for eegleak. Relative paths start at the working directory.\n"
        f"name: {_quoted(name)}   # results go to results/<name>/\n"
        "dataset:\n"
        + "".join(f"  {line}\n" for line in dataset)
        + "\n# Some defaults. config/README.md in eegleak's repository has every key.\n"
        + (SIGNAL_SETTINGS if starter.kind != "table" else "")
        + OTHER_SETTINGS,
        encoding="utf-8",
    )
    return starter.to_do


def _folder(folder: Path, output: Path) -> Starter:
    if (folder / "dataset_description.json").is_file():
        return _bids(folder)
    if (folder / "Subject00_1.edf").is_file() and (folder / "Subject35_2.edf").is_file():
        return Starter("eegmat", folder)
    tables = sorted(file for file in folder.iterdir() if file.suffix.lower() in SUFFIXES)
    sheets = [file for file in tables if _lists_recordings(file)]
    files = sorted(f for f in folder.rglob("[!.]*") if f.name.lower().endswith(RECORDING_SUFFIXES))
    if len(sheets) == 1:
        return _file(sheets[0])
    if sheets or not files:
        remedy = f"Name one of {listing(sheets or tables)}." if tables else "Check the path."
        cause = "several sheets list recordings" if sheets else "there is no recording"
        raise InputError(f"{folder}: {cause}. {remedy}")
    sheet = output.with_name(f"{output.stem}-recordings.csv")
    _check_is_new(sheet)
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        rows = [["", recording.resolve().as_posix(), ""] for recording in files]
        csv.writer(file).writerows([["subject", "path", "label"], *rows])
    task = f"Fill in the subject and label of the {len(files)} recordings in {sheet}."
    return Starter("recordings", sheet, _event_lines(files), [task])


def _lists_recordings(file: Path) -> bool:
    try:
        return bool(read_sheet(file, ["subject", "path"]))
    except InputError:
        return False


def _file(file: Path) -> Starter:
    if file.name.lower().endswith(RECORDING_SUFFIXES):
        raise InputError(f"{file}: this is one recording. Name the folder that holds everyone's.")
    if not _lists_recordings(file):
        return _table(read_sheet(file))
    sheet = read_sheet(file, ["subject", "path"])
    starter = Starter("recordings", file)
    if not sheet.find("label"):
        starter.lines += _event_lines([file.parent / native_path(p) for p in sheet.text("path")])
        starter.to_do.append(f"Add a column label to {file}, or fill in dataset.events.")
    known = ("subject", "path", "label", "session", "site")
    if others := [column for column in sheet.cells if header_key(column) not in known]:
        starter.lines.append(f"# covariates: [{_names(others)}]   # such as age and sex")
    return starter


def _bids(root: Path) -> Starter:
    files = bids.eeg_files(root)
    tasks = sorted({entities["task"] for entities in files.values() if "task" in entities})
    sessions = sorted({entities["ses"] for entities in files.values() if "ses" in entities})
    people = root / "participants.tsv"
    columns = _few_valued(read_sheet(people, ["participant_id"])) if people.is_file() else []
    starter = Starter("bids", root)
    starter.ask("label", ["task"] * (len(tasks) > 1) + columns)
    events = [
        name
        for file in sorted(root.glob("sub-*/**/*_events.tsv"))[:FILES_READ_FOR_EVENTS]
        if (sheet := read_sheet(file, ["onset"])).find("trial_type")
        for name in sheet.text("trial_type", required=False).dropna()
    ]
    starter.lines += _events(events)
    for key, names in (("tasks", tasks), ("sessions", sessions)):
        starter.lines += [f"# {key}: [{_names(names)}]"] * bool(names)
    return starter


def _table(sheet: Sheet) -> Starter:
    starter, cells = Starter("table", sheet.path), sheet.cells.astype("str")
    text = [column for column in cells if not _is_numeric(sheet, column)]
    repeating = [c for c in cells if 1 < cells[c].nunique() <= len(cells) / 3]
    ids = list(dict.fromkeys(text + sorted(repeating, key=lambda c: cells[c].nunique())))
    for key, candidates in (("subject", ids), ("label", _few_valued(sheet))):
        if column := sheet.find(key):
            starter.lines.append(f"{key}: {_quoted(column)}")
        else:
            starter.ask(key, candidates)
    starter.lines.append("# subject_pattern: '_(S\\d+)_'   # if the id is only part of that column")
    for key in ("recording", "session", "site", "trial", "time"):
        column = sheet.find("onset" if key == "time" else key)
        starter.lines.append(f"{key}: {_quoted(column)}" if column else f"# {key}: a column")
    starter.lines += [
        "# time: row   # if the rows are in time order",
        f"# ignore: [{_names(text)}]   # every column not named here is a feature",
    ]
    return starter


def _is_numeric(sheet: Sheet, column: str) -> bool:
    try:
        sheet.numbers([column], decimal=None if sheet.delimiter != ";" else ",")
    except InputError:
        return False
    return True


def _few_valued(sheet: Sheet) -> list[str]:
    counts = sheet.cells.astype("str").nunique().sort_values(kind="stable")
    return [str(c) for c, n in counts.items() if 1 < n <= MOST_CLASSES and n < len(sheet.cells)]


def _event_lines(files: list[Path]) -> list[str]:
    import mne

    from eegleak.signal.reading import open_recording
    from eegleak.sources.manifest import Recording

    names = []
    for file in files[:FILES_READ_FOR_EVENTS]:
        recording = Recording(subject="", name="", path=str(file))
        with mne.use_log_level("error"):
            names += [a.name for a in open_recording(recording, "latin-1", None, []).annotations]
    return _events(names)


def _events(names: list[str]) -> list[str]:
    pairs = ", ".join(f"{_quoted(name)}: a label" for name in sorted(set(names))[:20])
    return [
        "# In place of one label a recording, these annotations can give the labels:",
        f"# events: {{{pairs}}}",
        "# epoch: {start: 0, stop: 2}   # seconds from each event, for markers without a duration",
    ] * bool(names)


def _check_is_new(file: Path) -> None:
    if file.exists():
        raise InputError(f"{file} exists already. Move it, or name another config with --output.")


def _names(names: Iterable[str]) -> str:
    return listing(map(_quoted, names), 20)


def _quoted(text: str) -> str:
    """A JSON string is a YAML string, on one line."""
    return json.dumps(text, ensure_ascii=not text.isprintable())

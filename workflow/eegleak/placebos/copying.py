"""Write a placebo: the data set with its layout and names, and labels that mean nothing."""

import importlib
import os
import shutil
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from eegleak.config.datasets import Dataset
from eegleak.core.errors import NotApplicable
from eegleak.files.paths import native_path
from eegleak.harness.system import processes
from eegleak.placebos import labelled_rows
from eegleak.placebos.cells import Edits, rewrite
from eegleak.placebos.companions import Companions, write_header
from eegleak.placebos.donors import Donors
from eegleak.placebos.draws import PlaceboLabels
from eegleak.sources import eegmat
from eegleak.sources.manifest import Manifest
from eegleak.sources.recording import Recording
from eegleak.tables.spreadsheets import Sheet, read_sheet

LARGEST_NEIGHBOUR = 1_000_000


class Copy(BaseModel):
    """`data` stands for dataset.path, and `varied` are the files in which placebos differ.

    `class_sizes` counts the classes in each way that a script might. Where signals moved,
    `signals` has the subject, the recording and the new label of each.
    """

    data: Path
    varied: list[Path] = []
    class_sizes: list[dict[str, float]] = []
    signals: list[tuple[str, str, str]] = []


class Placebos:
    """Draw 0 is a copy with the real labels. The setting `keep` plays no part, since a script
    may read more than it keeps, and must find no real label there."""

    def __init__(self, dataset: Dataset, seed: int) -> None:
        if dataset.kind == "simulated":
            raise NotApplicable("simulated data has no dataset.path for a script to read")
        self.dataset = dataset
        given = eegmat.folder(dataset) if dataset.kind == "eegmat" else native_path(dataset.path)
        self.path = _plain(given)
        self.listing = cache(_listing)
        self.donors: Donors | None = None
        self.recordings: list[Recording] = []
        if dataset.kind == "table":
            self.rows = labelled_rows.of_table(dataset)
        else:
            self._list_recordings(seed)
        self.draws = self.donors.draws if self.donors else PlaceboLabels(self.rows.design, seed)
        self.description = (self.donors or self.draws).description
        self.own_files = [_plain(f) for r in self.recordings for f in r.files() if f.exists()]
        self.top = self.path if self.path.is_dir() else self.path.parent
        self.root = Path(os.path.commonpath([self.top, *(file.parent for file in self.own_files)]))

    def _list_recordings(self, seed: int) -> None:
        dataset = self.dataset
        source = importlib.import_module(f"eegleak.sources.{dataset.module}")
        manifest: Manifest = source.manifest(dataset, Path())
        usable = (r for r in manifest.recordings if not r.problems and Path(r.path).exists())
        self.recordings = sorted(usable, key=lambda r: (r.subject, r.session or "", r.name))
        reading = dataset.reading()
        if all(r.label for r in self.recordings):
            self.donors = Donors(self.recordings, dataset, seed)
        elif reading.unlabelled:
            raise NotApplicable(
                "with dataset.unlabelled, one class is the time between events, which has no row "
                "to move. List that time as events too"
            )
        else:
            from eegleak.placebos import labelled_events  # it brings in MNE

            if manifest.labels.kind == "stretches":
                self.rows = labelled_events.of_stretches(self.path, self.recordings, dataset)
            else:
                self.rows = labelled_events.of_events(self.recordings, dataset)

    def size(self) -> int:
        return sum(file.stat().st_size for file in self.own_files)

    def write(self, draw: int, folder: Path, links: bool = False) -> Copy:
        """`links` to the user's own files are only for a run that cannot write through them."""
        folder = folder.absolute()

        def moved(file: Path) -> Path:
            target = folder / _plain(file).relative_to(self.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            return target

        copy = Copy(data=folder / self.path.relative_to(self.root))
        tables: dict[Path, tuple[Sheet, Edits]] = {}
        done: set[Path] = set()
        if self.donors:
            parts = {r.path: Companions(r, self.root, self.listing) for r in self.recordings}
            done = {_plain(file) for own in parts.values() for file in own.files.values()}
            for place, donor in zip(self.recordings, self.donors.of_draw(draw), strict=True):
                files = parts[donor.path].files
                targets = {role: moved(parts[place.path].place(role)) for role in files}
                for role, target in targets.items():
                    if not write_header(files[role], target, list(targets.values())):
                        _put(files[role], target, links)
                copy.varied += targets.values()
                copy.signals.append((donor.subject, donor.name, str(place.label)))
            copy.class_sizes = [dict(Counter(label for *_, label in copy.signals))]
        else:
            labels = self.draws.labels(draw)
            for file, edits in self.rows.edits(labels).items():
                tables[_plain(file)] = self.rows.sheets[file], edits
            copy.varied = list(map(moved, tables))
            copy.class_sizes = self._class_sizes(labels) if self.rows.design.values is None else []

        if self.dataset.kind == "recordings":
            sheet, edits = tables.get(self.path) or (read_sheet(self.path, ["subject", "path"]), {})
            for column in filter(None, map(sheet.find, ("path", "annotations"))):
                cells = sheet.filled(column).dropna().map(native_path)
                edits[column] = {
                    row: str(moved(file))
                    for row, file in cells.items()
                    if file.is_absolute() and _plain(file).is_relative_to(self.root)
                }
            tables[self.path] = sheet, edits
        for file, (sheet, edits) in tables.items():
            moved(file).unlink(missing_ok=True)  # it may be a link
            if changes := {column: cells for column, cells in edits.items() if cells}:
                is_utf8 = self.dataset.kind == "bids" or (self.recordings and file == self.path)
                encoding = "utf-8" if is_utf8 else self.dataset.reading().encoding
                rewrite(sheet, changes, moved(file), encoding)
            else:
                _put(file, moved(file), links=False)
        for file in dict.fromkeys([*self.own_files, *self._neighbours()]):
            if file not in done and not moved(file).exists():
                _put(file, moved(file), links)
        return copy

    def _class_sizes(self, labels: np.ndarray) -> list[dict[str, float]]:
        design, seconds = self.rows.design, self.rows.rows["duration"].to_numpy(float)
        weights = [None, 1 / np.bincount(design.subject)[design.subject]]
        if (seconds > 0).all():
            weights.append(seconds)
        sizes = (np.bincount(labels, weight, len(design.classes)) for weight in weights)
        return [dict(zip(design.classes, map(float, size), strict=True)) for size in sizes]

    def _neighbours(self) -> list[Path]:
        """Small files among the data, such as a README. Unlisted recordings keep their real
        labels, so they are left out."""
        folders = {
            folder
            for file in self.own_files
            for folder in file.parents
            if folder == file.parent or folder.is_relative_to(self.top)
        }
        signals = {Path(r.path).suffix for r in self.recordings} | {".eeg", ".vmrk", ".fdt"}
        return [
            file
            for folder in sorted(folders)
            for file in self.listing(folder)
            if file.is_file()
            and os.access(file, os.R_OK)
            and file.stat().st_size <= LARGEST_NEIGHBOUR
            and file.suffix not in signals
        ]


def _put(source: Path, target: Path, links: bool) -> None:
    if source.is_dir():
        target.mkdir(exist_ok=True)
        for inside in source.iterdir():
            _put(inside, target / inside.name, links)
        return
    target.unlink(missing_ok=True)
    if links:
        processes.link(source, target)
    else:
        shutil.copyfile(source, target)


def _plain(path: Path) -> Path:
    """Absolute and without `..`, but with links left as they are named."""
    return Path(os.path.normpath(path.absolute()))


def _listing(folder: Path) -> list[Path]:
    entries = sorted(folder.iterdir()) if folder.is_dir() else []
    return [entry for entry in entries if entry.exists() and not entry.name.startswith(".")]

"""A recording without labels, as the models' input. The run's own jobs prepare it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eegleak.config.cleaning import Cleaning
from eegleak.config.features import FEATURES
from eegleak.config.reading import Reading
from eegleak.core.errors import InputError, listing
from eegleak.features import extract
from eegleak.features.batch import Options
from eegleak.files.paths import TABLE_SUFFIXES
from eegleak.files.writing import write_json
from eegleak.predict.recipe import Preparation, Recipe
from eegleak.predict.tables import Prepared
from eegleak.signal import preprocess
from eegleak.signal.agreement import FEWEST_TO_INTERPOLATE_FROM
from eegleak.signal.channels import montage, reference_channels
from eegleak.signal.events.checks import window_problems
from eegleak.signal.headers import Header
from eegleak.signal.reading import open_recording
from eegleak.signal.results import ChannelPlan, WindowNotes
from eegleak.signal.saved_windows import StoredWindows
from eegleak.signal.windows import window_seconds
from eegleak.sources.bids_files import find_sidecars
from eegleak.sources.recording import Recording
from eegleak.tables.spreadsheets import read_sheet

# Preprocessing wants a subject, a name and a label for every window.
UNKNOWN = "?"
RUN_OR_SESSION = re.compile(r"^((ses-|run-)[^/]+/|\d+/)+")


@dataclass(kw_only=True)
class PreparedRecording(Prepared):
    epochs: Path

    def batches(self, kind: str) -> Iterator[pd.DataFrame | np.ndarray]:
        if kind == "features":
            yield self.features
        elif kind == "raw":
            yield from (batch.astype("float32") for batch in StoredWindows(self.epochs).batches())
        else:
            from eegleak.features.covariances import shrunk_covariances  # slow to import

            yield from map(shrunk_covariances, StoredWindows(self.epochs).batches())


def from_recording(path: Path, events: Path | None, recipe: Recipe, folder: Path) -> Prepared:
    """`events` is a file of events that goes with it. The windows are kept in `folder`."""
    signal = recipe.signal
    assert signal
    settings, reading = signal.settings, _without_labels(recipe.reading)
    cleaning = Cleaning(**settings.model_dump(include=set(Cleaning.model_fields)))
    _check_one_recording(path, recipe)
    header = _opened(path, events, signal, reading, cleaning)
    notes = [message.replace("{}", str(path)) for _, message in header.notes]
    if lacking := _to_interpolate(header, signal, cleaning):
        notes.append(f"Channels are interpolated, as in the run: {header.describe(lacking)}.")
    _check_rate(header, signal, recipe)
    _check_windows(header, signal, reading)
    if header.recording.annotations:
        notes.append(f"{path}: its events are taken from {events}.")
    if header.sfreq not in signal.sampling_rates and not cleaning.resample:
        cleaning.resample = min(signal.sampling_rates, key=lambda rate: abs(rate - header.sfreq))
        notes.append(f"{path}: resampled from {header.sfreq:g} to {cleaning.resample:g} Hz.")

    plan, epochs = folder / "channels.json", folder / "windows-epo.fif"
    noted, table = folder / "notes.json", folder / "features.parquet"
    absent = {UNKNOWN: {UNKNOWN: lacking}}
    write_json(plan, ChannelPlan(channels=signal.channels, lacking=absent, interpolates=True))
    preprocess.run(
        recordings=[header.recording],
        reading=reading,
        cleaning=cleaning,
        window=settings.window,
        classes=None,
        chosen=settings.channels,
        optional_columns=[],
        epochs=epochs,
        notes=noted,
        plan=plan,
    )
    kinds = [name for name in FEATURES if name in settings.features]
    options = Options(
        kinds=kinds, bands=settings.used_bands, passband=settings.filter, erp_bin=settings.erp_bin
    )
    modules = list(dict.fromkeys(FEATURES[name].module for name in kinds))
    own = [name for name in settings.features if name not in FEATURES]
    extract.run(epochs, modules, own, options, table)

    dropped = Counter[str]()
    for lost in WindowNotes.model_validate_json(noted.read_bytes()).dropped:
        dropped[lost.reason] += lost.windows
    windows = StoredWindows(epochs).table[["window", "onset", "duration"]]
    features = pd.read_parquet(table).set_index("window").loc[windows["window"]]
    if len(features) and (missing := [name for name in recipe.features if name not in features]):
        raise InputError(
            f"{path}: the features {listing(missing)} were not computed for it. Check that "
            f"{listing(own or ['eegleak'])} is as it was in the run."
        )
    features = features.reindex(columns=recipe.features)
    return PreparedRecording(windows, features, dropped, notes, epochs=epochs)


def _without_labels(reading: Reading) -> Reading:
    """The events only place the windows. A lone file has no run or session to choose them by."""
    names = [own for name in reading.events or () for own in (name, RUN_OR_SESSION.sub("", name))]
    events = dict.fromkeys(names, UNKNOWN) or None
    changed = {"events": events, "label_type": "class", "stimulus": None, "trial": None}
    return reading.model_copy(update=changed)


def _opened(
    path: Path, events: Path | None, signal: Preparation, reading: Reading, cleaning: Cleaning
) -> Header:
    label = None if signal.is_event_locked else UNKNOWN
    recording = Recording(subject=UNKNOWN, name=UNKNOWN, path=str(path), label=label)
    roots = [p for p in path.absolute().parents if (p / "dataset_description.json").is_file()]
    if signal.is_bids and roots:
        (recording.sidecars,) = find_sidecars(roots[0], [path.absolute()])
    chosen = signal.settings.channels or signal.channels
    header = Header(open_recording(recording, reading, chosen, cleaning))
    if not label and not header.labels and events:
        recording.annotations = str(events)
        header = Header(open_recording(recording, reading, chosen, cleaning))
    if not label and not header.labels:
        wanted = f" such as {listing(reading.events)}" if reading.events else ""
        found = f"only {listing(header.unmatched)}" if header.unmatched else "none"
        raise InputError(
            f"{path}: the windows are placed by events{wanted}, and it has {found}. Name the "
            "events to use with --event, or put a file of events with a like name beside it."
        )
    return header


def _check_one_recording(path: Path, recipe: Recipe) -> None:
    """A run can part a table of everyone's samples. Here, windows would run across its joins."""
    names = [name for key, name in recipe.columns.items() if key not in ("trial", "time")]
    if path.suffix.lower() in TABLE_SUFFIXES and names:
        sheet = read_sheet(path, (), recipe.reading.encoding, likely=names, may_be_ragged=True)
        if several := [name for name in names if sheet.filled(name).nunique() > 1]:
            raise InputError(
                f"{path}: '{several[0]}' has several values, so these are the samples of several "
                "recordings. Save each as a file of its own."
            )


def _to_interpolate(header: Header, signal: Preparation, cleaning: Cleaning) -> list[str]:
    reference, lacking = reference_channels(cleaning), header.lacks(signal.channels)
    placed = set(montage(cap).ch_names if (cap := header.channels.cap) else ())
    can_interpolate = (
        signal.settings.bad_channels == "interpolate"
        and placed.issuperset(lacking)
        and len(placed & set(signal.channels) - set(lacking)) >= FEWEST_TO_INTERPOLATE_FROM
    )
    if header.lacks(reference) or (lacking and not can_interpolate):
        raise InputError(
            f"{header.describe([*dict.fromkeys(signal.channels + reference)])}: the models need "
            "every channel that they were trained on. Rename the file's channels, or train again "
            "with only those that it has in channels."
        )
    return lacking


def _check_rate(header: Header, signal: Preparation, recipe: Recipe) -> None:
    own = signal.settings
    edges = [own.filter.low, own.filter.high, *(high + 1 for high in own.notch or ())]
    needed = max(filter(None, edges), default=0)
    is_too_slow = needed >= header.sfreq / 2
    tops = [high for _, high in own.used_bands.values()]
    in_bands = all(name in FEATURES and FEATURES[name].uses_bands for name in own.features)
    if not own.filter.high and not (in_bands and all(m.input == "features" for m in recipe.models)):
        # The models saw every frequency that the recordings held.
        tops.append(min([*signal.sampling_rates, own.resample or np.inf]) / 2)
    if is_too_slow or max(tops, default=0) > header.sfreq / 2:
        raise InputError(
            f"{header.path}: {header.sfreq:g} samples a second hold only frequencies below "
            f"{header.sfreq / 2:g} Hz, and the run's filter and features reach "
            f"{max([needed, *tops]):g} Hz. Record faster, or train again with a lower filter.high "
            "and lower bands."
        )


def _check_windows(header: Header, signal: Preparation, reading: Reading) -> None:
    window = signal.settings.window
    seconds = window_seconds(window, reading, header.epoch_seconds)
    if abs(seconds - signal.window_seconds) * header.sfreq > 1.5:
        raise InputError(
            f"{header.path}: its windows would last {seconds:g} s, and those of the run lasted "
            f"{signal.window_seconds:g} s. Cut it into epochs as the run's recordings were."
        )
    # A recording that is merely too short is counted among the dropped.
    if header.seconds >= seconds:
        for problem in window_problems([header], reading, window, signal.settings.baseline):
            raise InputError(f"{header.path}: the run's settings do not suit it. {problem}")

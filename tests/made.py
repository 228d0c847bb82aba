"""Small made-up inputs."""

from pathlib import Path

import mne
import mne_bids
import numpy as np
import pandas as pd
import pytest

from eegleak.core.design import Design
from eegleak.core.window_table import WINDOW_COLUMNS, feature_names, in_order, numbered, typed

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="../shared/data is missing")
CHANNELS = ["Fp1", "F7", "T7", "Cz", "P8", "O1"]


def raw(seed=0, channels=CHANNELS, seconds=20, sfreq=128, scale=1.0):
    volts = np.random.default_rng(seed).normal(0, 20e-6, (len(channels), int(seconds * sfreq)))
    return mne.io.RawArray(volts * scale, mne.create_info(list(channels), sfreq, "eeg"))


def save(data, path):
    if str(path).endswith(".fif"):
        data.save(path, overwrite=True)
    else:
        data.export(path, overwrite=True)
    return str(path)


def sheet(change=None, suffix=".fif", people=4, **columns):
    """A config of one recording a person. `change(raw, index)` may return another, or a path."""
    rows = []
    for index in range(people):
        data = raw(index)
        changed = change(data, index) if change else None
        data = data if changed is None else changed
        path = data if isinstance(data, str) else save(data, f"r{index}{suffix}")
        rows.append({"subject": f"s{index}", "path": path, "label": "ab"[index % 2]})
    pd.DataFrame(rows).assign(**columns).to_csv("sheet.csv", index=False)
    return {"kind": "recordings", "path": "sheet.csv"}


def write_bids():
    for person in range(4):
        for index, task in enumerate(["rest", "count"]):
            data = raw(2 * person + index, [*CHANNELS, "Pz", "Oz"])
            data.set_channel_types({"Pz": "eog"}).info["bads"] = ["Oz"]
            path = mne_bids.BIDSPath(f"0{person}", "1", task, root="data/bids", datatype="eeg")
            mne_bids.write_raw_bids(data, path, format="BrainVision", allow_preload=True)
    people = pd.read_csv("data/bids/participants.tsv", sep="\t", keep_default_na=False)
    people.assign(group=list("abab")).to_csv("data/bids/participants.tsv", sep="\t", index=False)


def table(
    level="recording", people=8, windows=12, effect=0.0, offset=0.0, classes=2, seed=0, width=5
):
    """One row a window, with a recording for each person and class."""
    rng, parts = np.random.default_rng(seed), []
    for person in range(people):
        own = offset * rng.standard_normal(width)
        for label in [person % classes] if level == "subject" else range(classes):
            X = rng.standard_normal((windows, width)) + own
            X[:, label] += effect / np.sqrt(2)
            part = pd.DataFrame(X).add_prefix("x")
            names = {"subject": f"s{person:02}", "label": "abcd"[label], "recording": "abcd"[label]}
            parts.append(part.assign(**names, onset=4.0 * np.arange(windows)))
    return pd.concat(parts, ignore_index=True)


def table_config(frame, path="table.csv", **more):
    frame.to_csv(path, index=False)
    named = {key: key for key in ("recording", "session", "site") if key in frame}
    timed = {"time": "onset"} if "onset" in frame else {}
    return {"kind": "table", "path": str(path), **named, **timed, **more}


def design_of(frame, **timing):
    """The design and the features, in the workflow's order."""
    extra = [column for column in frame if column not in WINDOW_COLUMNS]
    windows = in_order(typed(numbered("made", frame.reindex(columns=WINDOW_COLUMNS + extra))))
    return Design.of(windows, "onset" in frame, **timing), windows[feature_names(extra)].to_numpy(
        float
    )


def any_design(seed):
    """A cohort of random shape: level, classes, sessions, overlap, and people who lack a class."""
    rng = np.random.default_rng(seed)
    level, classes = ("subject", "recording", "window")[seed % 3], rng.integers(2, 4)
    people, sessions, step = (
        rng.integers(3 * classes, 15),
        rng.integers(1, 3),
        rng.choice([1, 2, 4]),
    )
    rows = []
    for person in range(people):
        own = [person % classes] if level == "subject" else range(classes - (person == 0))
        for session in range(sessions):
            for label in own:
                for window in range(rng.integers(20, 50)):
                    rows.append(
                        {
                            "subject": f"s{person}",
                            "session": str(session),
                            "site": str(person % 5),
                            "recording": f"{session}-{label}",
                            "label": str(window // 5 % classes if level == "window" else label),
                            "onset": float(window * step),
                            "duration": 4.0,
                        }
                    )
    copies = [[("s1", f"0-{1 if level == 'subject' else 0}"), (f"s{1 + classes}", "0-1")]]
    return design_of(pd.DataFrame(rows), gap_seconds=3.3, copies=copies * (seed % 2))[0]

"""Small look-alikes of data as laboratories hold it."""

import json
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
from scipy.io import savemat

from eegleak.files.writing import read_json
from running import subjects

SITES = ["Fz", "Cz", "Pz", "Oz"]


def noise(seed, channels, seconds, rate=100):
    """Microvolts."""
    return np.random.default_rng(seed).normal(0, 10, (channels, round(seconds * rate)))


def write(path, rows, sep=","):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(sep.join(map(str, row)) + "\n" for row in rows), "utf-8")
    return str(path)


def listed(rows, header="subject,path,label", **more):
    return {"kind": "recordings", "path": write("sheet.csv", [[header], *rows]), **more}


def edf(path, names, values, rate=100, events=None, codes=None, **header):
    """EDF or BDF. `events` are (onset, duration, name), and `codes` channels of whole numbers."""
    is_bdf = str(path).endswith(".bdf")
    File, Signal = (edfio.Bdf, edfio.BdfSignal) if is_bdf else (edfio.Edf, edfio.EdfSignal)
    whole = (-(2**23), 2**23 - 1) if is_bdf else (-(2**15), 2**15 - 1)
    signals = [
        Signal(own, rate, label=name, physical_dimension="uV", physical_range=(-3000, 3000))
        for name, own in zip(names, values, strict=True)
    ]
    for name, own in (codes or {}).items():
        own_rate = rate * len(own) // len(values[0])
        signals.append(Signal(own * 1.0, own_rate, label=name, physical_range=whole))
    annotations = events and [edfio.EdfAnnotation(*event) for event in events]
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    File(signals, annotations=annotations, **header).write(path)
    return str(path)


def vhdr(path, names, values, rate=100, markers=(), inner=None):
    """`markers` are (type, description, sample), and `inner` the stem that the header names."""
    path = Path(path)
    stem = inner or path.stem
    header = ["Brain Vision Data Exchange Header File Version 1.0", "[Common Infos]"]
    header += [f"DataFile={stem}.eeg", f"MarkerFile={stem}.vmrk", "DataFormat=BINARY"]
    header += ["DataOrientation=MULTIPLEXED", f"NumberOfChannels={len(names)}"]
    header += [f"SamplingInterval={1e6 / rate}", "[Binary Infos]", "BinaryFormat=IEEE_FLOAT_32"]
    header += ["[Channel Infos]", *(f"Ch{i}={n},,1,uV" for i, n in enumerate(names, 1))]
    write(path, zip(header))
    lines = ["Brain Vision Data Exchange Marker File, Version 1.0", "[Marker Infos]"]
    every = [("New Segment", "", 0), *markers]
    lines += [f"Mk{i}={kind},{text},{at + 1},1,0" for i, (kind, text, at) in enumerate(every, 1)]
    write(path.with_suffix(".vmrk"), zip(lines))
    values.T.astype("<f4").tofile(path.with_suffix(".eeg"))
    return str(path)


def eeglab(path, names, values, rate=100, events=(), epochs=None, start=0.0):
    """`events` are (type, latency). `epochs` has each one's types and milliseconds."""
    fields = {"data": values.astype("f4"), "nbchan": len(names), "pnts": values.shape[1]}
    fields |= {"srate": float(rate), "trials": len(epochs or [0]), "xmin": start}
    fields["xmax"] = start + (values.shape[1] - 1) / rate
    fields["chanlocs"] = np.array([(name,) for name in names], [("labels", object)])
    fields["event"] = np.array(list(events), [("type", object), ("latency", float)])
    if epochs:
        cells = [tuple(np.array(own, object) for own in epoch) for epoch in epochs]
        fields["epoch"] = np.array(cells, [("eventtype", object), ("eventlatency", object)])
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    savemat(path, {"EEG": fields}, appendmat=False)
    return str(path)


def bids(stem, events=None, channels=None, description=None):
    """Write the sidecars of a recording such as sub-1_task-x, and return its path's start."""
    entities = dict(part.split("-") for part in stem.split("_"))
    session = f"ses-{entities['ses']}" if "ses" in entities else ""
    start = Path("bids", f"sub-{entities['sub']}", session, "eeg", stem)
    write("bids/dataset_description.json", [["{}"]])
    for kind, rows in (("events", events), ("channels", channels)):
        if rows:
            write(f"{start}_{kind}.tsv", rows, "\t")
    if description:
        write(f"{start}_eeg.json", [[json.dumps(description)]])
    return f"{start}_eeg"


class Cut:
    """What the survey and preprocessing make of a data set, however few its people."""

    def __init__(self, dataset, **settings):
        self.plan, self.folder = subjects(dataset, **settings)
        self.survey = read_json(self.folder / "survey.json")
        self.table = pd.concat(map(pd.read_parquet, sorted(self.folder.glob("*.parquet"))))
        self.notes = [read_json(path) for path in sorted(self.folder.glob("*.notes"))]
        self.channels = self.survey["channels"]

    @property
    def windows(self):
        return list(zip(self.table["onset"].round(6), self.table["label"], strict=True))

    @property
    def dropped(self):
        return {entry["reason"]: entry["windows"] for entry in self.notes[0]["dropped"]}

    def finding(self, code):
        """The messages of this code, joined."""
        found = [*self.plan.gathering()["findings"], *self.survey["findings"]]
        found += [finding for note in self.notes for finding in note["findings"]]
        return " ".join(finding["message"] for finding in found if finding["code"] == code)

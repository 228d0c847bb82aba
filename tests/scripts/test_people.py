"""Whose row is whose, for data that is laid out as public EEG data is.

Each script reads its data into `X`, and keeps the true people in `truth`. The model is written in
NumPy, so that a run costs little more than starting Python.
"""

import pickle
from pathlib import Path
from textwrap import dedent

import h5py
import mne
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from eegleak.harness.launch import Script
from eegleak.tracing.people.names import GUESS, SURE, in_paths
from eegleak.tracing.watching import watch
from held import edf

START = """\
import os, pickle
from glob import glob
import numpy as np
class Nearest:
    def fit(self, A, b): self.A, self.b = np.reshape(A, (len(A), -1)), b; return self
    def predict(self, B):
        return self.b[[((self.A - row.ravel()) ** 2).sum(1).argmin() for row in np.asarray(B)]]
def power(windows): return np.log(np.abs(np.fft.rfft(windows))[..., 1:4].mean(-1))
X, truth = [], []
"""
END = """
X, truth = np.array(X, dtype=float), np.array(truth)
y = np.unique(truth, return_inverse=True)[1] % 2
tested = np.isin(truth, np.unique(truth)[1:3])
Nearest().fit(X[~tested], y[~tested]).predict(X[tested])
"""
BY_WINDOW = """\
tested = np.arange(len(X)) % 4 == 0
Nearest().fit(X[~tested], y[~tested]).predict(X[tested])
"""
PEOPLE = 6


def signal(person, *shape):
    """Its channels are on the last axis but one, and each person's have their own strengths."""
    strengths = np.random.default_rng(person).uniform(5, 50, (shape[-2], 1))
    return np.random.default_rng([person, *shape]).normal(size=shape) * strengths


def pickles():
    for person in range(PEOPLE):
        content = {"data": signal(person, 4, 6, 128), "labels": np.arange(16.0).reshape(4, 4) / 3}
        Path(f"s{person + 1:02}.dat").write_bytes(pickle.dumps(content))


def sessions_in_matlab():
    for person in range(PEOPLE):
        for day in (1, 2):
            trials = {f"de{n}": signal(person, 10 + day + n, 6, 5).swapaxes(0, 1) for n in (1, 2)}
            savemat(f"{person + 1}_2013{person + 1:02}{day:02}.mat", trials)
    savemat("label.mat", {"label": [1, 0]})


def texts():
    for person in range(PEOPLE):
        for at, load in enumerate(("hi", "lo")):
            np.savetxt(f"sub{person:02}_{load}.txt", signal(person, 5, 320 + 32 * at).T, "%.2f")


def archives():
    for person in range(PEOPLE):
        np.savez(f"A0{person + 1}T.npz", s=signal(person, 5, 640).T, epos=np.arange(0, 600, 40))


def arrays_with_ids():
    np.save("X.npy", np.concatenate([signal(person, 12, 5, 32) for person in range(PEOPLE)]))
    np.save("subjects.npy", np.repeat(np.arange(PEOPLE), 12))


def samples_in_a_table():
    parts = [pd.DataFrame(signal(p, 5, 384).T).assign(ID=f"v{p}p") for p in range(PEOPLE)]
    pd.concat(parts).round(2).to_csv("samples.csv", index=False)


def recordings():
    for person in range(PEOPLE):
        edf(f"Subject{person:02}.edf", list("abcde"), signal(person, 5, 400))


def epochs_with_metadata():
    data = np.concatenate([signal(person, 12, 5, 32) for person in range(PEOPLE)])
    whose = pd.DataFrame({"subject": np.repeat(np.arange(PEOPLE), 12)})
    mne.EpochsArray(data, mne.create_info(5, 100, "eeg"), metadata=whose).save("all-epo.fif")


def datasets_with_ids():
    with h5py.File("all.h5", "w") as file:
        file["X"] = np.concatenate([signal(person, 12, 5, 32) for person in range(PEOPLE)])
        file["subject"] = np.repeat(np.arange(PEOPLE), 12)


def features_in_a_table():
    parts = [pd.DataFrame(signal(p, 5, 20).T).assign(subject=p) for p in range(PEOPLE)]
    pd.concat(parts).to_csv("features.csv", index=False)


SCRIPTS = {
    "pickles, with features saved and loaded again": (
        pickles,
        """
        os.makedirs("out", exist_ok=True)
        for n in range(1, 7):
            with open(f"s{n:02}.dat", "rb") as file: own = pickle.load(file, encoding="latin1")
            rows = [
                np.array([power(trial[:, at : at + 32]), label], dtype=object)
                for trial, label in zip(own["data"], own["labels"]) for at in range(0, 96, 16)
            ]
            np.save(f"out/s{n:02}", np.array(rows), allow_pickle=True)
        for n in range(1, 7):
            rows = np.load(f"out/s{n:02}.npy", allow_pickle=True)
            X += [row[0] for row in rows]; truth += [n] * len(rows)
        np.save("out/all", np.array(X)); X = np.load("out/all.npy")
        X = X / np.linalg.norm(X, axis=1, keepdims=True)""",
    ),
    "pickles, all read before any is worked on": (
        pickles,
        """
        def features():
            every = np.array([pickle.load(open(f, "rb"))["data"] for f in sorted(glob("*.dat"))])
            return power(every.reshape(24, 6, 4, 32).swapaxes(1, 2)).reshape(96, 6)
        X, truth = features(), np.repeat(range(6), 16)""",
    ),
    "sessions in MATLAB files, turned and scaled": (
        sessions_in_matlab,
        """
        from scipy.io import loadmat
        loadmat("label.mat")
        for file in sorted(glob("*_*.mat")):
            own = loadmat(file)
            own = np.concatenate([own["de1"], own["de2"]], 1).transpose(1, 2, 0)
            X += list((own - own.mean(0)) / own.std(0)); truth += [file[0]] * len(own)""",
    ),
    "text files, cut into raw windows": (
        texts,
        """
        files = sorted(glob("*.txt")); every = [np.loadtxt(file) for file in files]
        for file, own in zip(files, every):
            X += list(own.reshape(-1, 32, 5).swapaxes(1, 2))
            truth += [file[:5]] * (len(own) // 32)""",
    ),
    "text files, parsed by hand": (
        texts,
        """
        def read(file): return np.array([line.split() for line in open(file)], dtype=float)
        files = sorted(glob("*.txt")); every = [read(file) for file in files]
        for file, own in zip(files, every):
            X += list(own.reshape(-1, 32, 5))
            truth += [file[:5]] * (len(own) // 32)""",
    ),
    "archives, with trials cut at their markers": (
        archives,
        """
        for file in sorted(glob("*.npz")):
            own = np.load(file); raw = own["s"].T
            X += [power(raw[:, at : at + 32]) for at in own["epos"]]; truth += [file] * 15""",
    ),
    "an array of ids beside the windows": (
        arrays_with_ids,
        'X, truth = power(np.load("X.npy")), np.load("subjects.npy")',
    ),
    "HDF5, with ids beside the windows": (
        datasets_with_ids,
        """
        import h5py
        X, truth = h5py.File("all.h5")["X"][:], np.repeat(range(6), 12)""",
    ),
    "MNE's epochs, with ids in their metadata": (
        epochs_with_metadata,
        """
        import mne
        X, truth = mne.read_epochs("all-epo.fif").get_data(), np.repeat(range(6), 12)""",
    ),
    "recordings that MNE joins before any is read": (
        recordings,
        """
        import mne
        raw = mne.concatenate_raws([mne.io.read_raw_edf(file) for file in sorted(glob("*.edf"))])
        X, truth = power(raw.get_data().reshape(5, -1, 40).swapaxes(0, 1)), np.arange(60) // 10""",
    ),
    "a table of samples, cut into windows": (
        samples_in_a_table,
        """
        import pandas as pd
        for who, own in pd.read_csv("samples.csv").groupby("ID"):
            X += list(power(own.iloc[:, :5].to_numpy().reshape(-1, 32, 5).swapaxes(1, 2)))
            truth += [who] * 12""",
    ),
    "a table of samples, cut into raw windows": (
        samples_in_a_table,
        """
        import pandas as pd
        table = pd.read_csv("samples.csv"); values = table.iloc[:, :5].to_numpy()
        X = ((values - values.mean(0)) / values.std(0)).reshape(-1, 32, 5)
        truth = table.ID[::32]""",
    ),
    "a table that the csv module reads": (
        features_in_a_table,
        """
        import csv
        for row in list(csv.reader(open("features.csv")))[1:]:
            X.append([float(cell) for cell in row[:5]]); truth.append(row[5])""",
    ),
    "a table that is read without its ids": (
        features_in_a_table,
        """
        import pandas as pd
        X, truth = pd.read_csv("features.csv", usecols=range(5)), np.repeat(range(6), 20)""",
    ),
    "a table that NumPy reads": (
        features_in_a_table,
        """
        table = np.genfromtxt("features.csv", delimiter=",", skip_header=1)
        X, truth = table[:, :5], table[:, 5]""",
    ),
}


def watched(code, then="", data=None):
    Path("train.py").write_text(START + dedent(code) + END + then)
    account, outcome = watch(Script(Path("train.py"), data=data), Path("run"), cores=1, seed=0)
    return {**account.as_json(), "text": str(account), "printed": outcome.printed}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_split_of_people_is_fair_and_a_split_of_windows_shows_every_person(name):
    write, code = SCRIPTS[name]
    write()
    told = watched(code, BY_WINDOW)
    last_line = Path("train.py").read_text().count("\n")
    found = [(it["code"], it["count"], it["line"]) for it in told["findings"]]
    assert found == [("subject_in_training", PEOPLE, last_line)], told["text"]
    assert (told["status"], told["tests"], told["untraced"]) == (1, 2, []), told["text"]
    assert (told["people"]["count"], told["people"]["sure"]) == (PEOPLE, True)


def test_a_folder_that_the_script_only_writes_into_is_there_for_the_runs_with_noise():
    write, code = SCRIPTS["pickles, all read before any is worked on"]
    write()
    Path("data/out").mkdir(parents=True)
    saving = 'assert os.path.isdir("/content/out"); np.save("/content/out/note", [1])'
    told = watched(saving + dedent(code), data=Path("data"))
    assert told["status"] == 0, told["text"]


@pytest.mark.parametrize(
    ("paths", "people"),
    [
        ("Subject00_1.edf Subject00_2.edf Subject01_1.edf", "aab"),
        ("h01.edf h02.edf s01.edf s02.edf", "abcd"),
        ("S001/S001R04.edf S001/S001R08.edf S002/S002R04.edf", "aab"),
        ("chb01/chb01_03.edf chb01/chb01_04.edf chb02/chb02_03.edf", "aab"),
        ("A01T.gdf A01E.gdf A02T.gdf", "aab"),
        ("B0101T.gdf B0104E.gdf B0201T.gdf", "aab"),
        ("1/1_20160518.mat 2/1_20161125.mat 1/2_20150915.mat", "aab"),
        ("SC4001E0-PSG.edf SC4002E0-PSG.edf SC4011E0-PSG.edf", "aab"),
        ("H_S1_EC.edf H_S1_EO.edf MDD_S1_EC.edf", "aab"),
        ("sub-hc1/ses-1/eeg.bdf sub-hc1/ses-2/eeg.bdf sub-pd1/ses-1/eeg.bdf", "aab"),
        ("subjecta-relaxed-1.csv subjecta-neutral-2.csv subjectb-relaxed-1.csv", "aab"),
        (
            "ADHD_part1/v1p.mat ADHD_part2/v3p.mat Control_part1/v1p.mat Control_part2/v7.mat",
            "abcd",
        ),
        ("v1p.mat v1.mat v2p.mat v2.mat", "abcd"),
        ("PN00/PN00-1.edf PN00/PN00-2.edf PN01/PN01-1.edf", "aab"),
    ],
)
def test_names_of_files_tell_people(paths, people):
    named = in_paths(f"/data/{path}" for path in paths.split())
    ours = [named.people.get(f"/data/{path}") for path in paths.split()]
    assert [ours.index(who) for who in ours] == [people.index(who) for who in people]
    assert named.certainty == SURE


@pytest.mark.parametrize(
    "paths",
    [
        "Z/Z001.txt Z/Z002.txt S/S001.txt S/S002.txt",
        "S/S001.txt S/S002.txt F/F001.txt F/F002.txt",
        "anna_s1.edf anna_s2.edf ben_s1.edf ben_s2.edf",
        "1.csv 2.csv 3.csv 4.csv",
    ],
)
def test_names_that_may_be_recordings_cannot_clear_a_script(paths):
    assert in_paths(f"/data/{path}" for path in paths.split()).certainty == GUESS

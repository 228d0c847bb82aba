"""What the user's code opens is an input, and what they pass on names no person or folder."""

import re
from pathlib import Path

import h5py
import pytest

import forked
import made
import running
from eegleak.report.private_paths import without_folders

MODEL = """
import glob, h5py, sklearn
from sklearn.linear_model import LogisticRegression
sklearn.set_config(enable_metadata_routing=True)
START = float(open("start.txt").read())

class Model(LogisticRegression):
    def fit(self, X, y):
        assert sklearn.get_config()["enable_metadata_routing"]
        with h5py.File("weights.h5") as file:
            return super().fit(X * START * file["scale"][()] * len(glob.glob("parts/*")), y)
"""
PLAIN = """
import sklearn.dummy
class Plain(sklearn.dummy.DummyClassifier):
    def fit(self, X, y):
        assert not sklearn.get_config()["enable_metadata_routing"]
        return super().fit(X, y)
make = lambda: Plain()
"""
QUICK = {"protocols": {"random_window": {"splits": 1}, "subject_held_out": {"folds": 2}}}


def write_scale(value):
    with h5py.File("weights.h5", "w") as file:
        file["scale"] = value


def test_files_that_a_model_opens_rerun_it_and_no_other():
    """In one warm worker, which must not keep what `lab` has read or set."""
    Path("lab.py").write_text(MODEL)
    Path("plain.py").write_text(PLAIN)
    Path("start.txt").write_text("1")
    Path("parts").mkdir()
    Path("parts/a").touch()
    write_scale(1)
    config = QUICK | {
        "dataset": made.table_config(made.table(people=4)),
        "models": {"lab": {"estimator": "lab.Model"}, "plain": {"factory": "plain.py:make"}},
        "classifiers": ["lab", "plain", "logistic"],
        "analyses": [],
    }
    running.snakemake(config, "results/t/summary.json")
    assert not forked.planned(config, "results/t/summary.json")
    weights = Path("weights.h5").read_bytes()
    for edit, undo in [
        (lambda: Path("start.txt").write_text("2"), lambda: Path("start.txt").write_text("1")),
        (lambda: write_scale(2), lambda: Path("weights.h5").write_bytes(weights)),
        (Path("parts/b").touch, Path("parts/b").unlink),
    ]:
        edit()
        assert forked.planned(config, "results/t/summary.json")["evaluate"] == 2
        undo()


def test_a_file_that_a_reader_opens_reruns_that_person():
    Path("reader.py").write_text(
        "import mne\ndef read(path):\n    gain = float(open(f'{path}.gain').read())\n"
        "    return mne.io.read_raw(path, preload=True).apply_function(lambda x: x * gain)"
    )
    config = {"dataset": made.sheet() | {"reader": "reader.py:read"}}
    for person in range(4):
        Path(f"r{person}.fif.gain").write_text("1")
    forked.snakemake(config, "results/t/work/cohort.json")
    Path("r2.fif.gain").write_text("2")
    assert forked.planned(config, "results/t/work/cohort.json")["preprocess"] == 1


def test_what_goes_to_a_journal_names_nobody_and_the_report_no_folder(tmp_path):
    folder = tmp_path / "Private Study"
    folder.mkdir()
    # The figures' text cannot be read back from their files, so it is noted as they are saved.
    (folder / "plain.py").write_text(
        PLAIN + "import matplotlib.text as t\nset_text = t.Text.set_text\n"
        "def noted(self, s):\n    print(s, file=open('drawn.txt', 'a'))\n    set_text(self, s)\n"
        "t.Text.set_text = noted"
    )
    table = made.table(people=4).assign(subject=lambda t: "Patient" + t["subject"])
    table.loc[table["subject"] == "Patients00", "label"] = table["label"].iloc[0]
    config = QUICK | {
        "dataset": made.table_config(table, folder / "table.csv"),
        "models": {"plain": {"factory": f"{folder}/plain.py:make"}},
        "classifiers": ["plain"],
        "analyses": ["per_subject"],
    }
    results = forked.snakemake(config).results
    texts = [Path("drawn.txt"), results / "methods.txt", results / "results.txt"]
    sent = "".join(path.read_text() for path in texts)
    assert "One person" in sent and "Patients" not in sent
    page = re.sub('"data:[^"]*"', "", (results / "report.html").read_text())
    assert "…/table.csv" in page and "Private" not in page + sent


@pytest.mark.parametrize(
    "text", ["/ba/", "/ba/ and /pa/", "rest/task", "https://a.org/tmp/b", "1 /s"]
)
def test_other_text_with_slashes_stays(text):
    assert without_folders({"label": [text]}) == {"label": [text]}

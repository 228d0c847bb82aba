"""`eegleak audit`: its placebos move the script's own labels, and its verdict follows from them."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

from eegleak.audit import runs
from eegleak.audit.results import HeldOutRun, PlaceboRun, WatchedRun
from eegleak.audit.verdict import audited
from eegleak.files.writing import write_json
from eegleak.harness.launch import Script
from eegleak.placebos.excess import chances_of
from eegleak.placebos.results import ScriptScore

WHO = np.repeat(np.arange(12), 10)
# A model with scikit-learn's methods, since importing scikit-learn would take most of the time.
MODEL = """
import numpy as np
class Centroids:
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == c].mean(0) for c in self.classes_])
        return self
    def predict(self, X):
        return self.classes_[((X[:, None] - self.means_) ** 2).sum(2).argmin(1)]
def report(X, y, who):
    for test in (who % 3 == fold for fold in range(3)):
        print((Centroids().fit(X[~test], y[~test]).predict(X[test]) == y[test]).mean())
"""


def features(labels, effect=5.0, width=6):
    rng = np.random.default_rng(0)
    return (
        rng.normal(size=(len(WHO), width))
        + rng.normal(size=(12, width))[WHO]
        + effect * labels[:, None]
    )


def first_placebo(code):
    Path("train.py").write_text(MODEL + dedent(code), encoding="utf-8")
    script, files = Script(Path("train.py")), [Path("people.npz"), Path("labels.npz")]
    write_json(Path("watch.json"), real := runs.watch(script, None, *files, Path("output.txt")))
    assert real.reported.value == 1
    return runs.first_placebo(script, None, Path("watch.json"), *files)


def by_person(labels):
    X = features(labels)
    for person in range(12):
        np.savez(f"sub{person:02}.npz", X=X[person == WHO], labels=labels[person == WHO])


FILES = """
files = [np.load(f"sub{person:02}.npz") for person in range(12)]
X, who = np.vstack([file["X"] for file in files]), np.repeat(np.arange(12), 10)
"""


@pytest.mark.parametrize(
    ("labels", "code", "permuted"),
    [
        (WHO // 6, "report(X, who // 6, who)", "whose recording"),
        (np.arange(120) % 2, "report(X, np.hstack([f['labels'] for f in files]), who)", "'labels'"),
    ],
)
def test_labels_move_where_the_script_reads_them(labels, code, permuted):
    by_person(labels)
    found = first_placebo(FILES + code)
    assert permuted in found.permuted
    assert abs(found.agreement) < 0.7 and found.results[0].value < 0.9


def test_a_label_among_a_tables_numbers_is_not_taken_to_have_stayed(capsys):
    table = pd.DataFrame(features(WHO % 2)).assign(subject=WHO, label=WHO % 2)
    table.set_index("subject").to_csv("table.csv")
    found = first_placebo(
        """
        import pandas as pd
        df = pd.read_csv("table.csv", index_col="subject")
        report(df.to_numpy()[:, :6], df.label.to_numpy(), df.index.to_numpy())
        print("kept", np.mean((df.label == df.index % 2)[df.index % 3 > 0]))"""
    )
    kept = float(capsys.readouterr().out.rpartition("kept")[2])
    assert "people's labels" in found.permuted
    assert found.agreement == pytest.approx(2 * kept - 1)  # in the first fold's training


def test_labels_move_between_people_who_are_named_within_a_cell():
    table = pd.DataFrame(features(WHO // 6)).assign(y=WHO // 6)
    table.insert(0, "piece", [f"X{row % 10 + 1}.V1.{who}" for row, who in enumerate(WHO)])
    table.sample(frac=1, random_state=0).to_csv("table.csv", index=False)
    run = first_placebo("""
        import pandas as pd
        table = pd.read_csv("table.csv")
        who = table.piece.str.split(".").str[-1].astype(int).to_numpy()
        report(table.iloc[:, 1:7].to_numpy(), table.y.to_numpy(), who)""")
    assert "people's labels" in run.permuted


def test_labels_are_found_in_the_column_that_the_script_names():
    others = {name: np.array(["x", "y", "z"])[WHO % 3] for name in "abcde"}
    mood = np.array(["calm", "calm", "tense", "angry"])[WHO // 3]
    table = pd.DataFrame({"subject": WHO, **others, "mood": mood})
    table.join(pd.DataFrame(features(WHO // 6))).to_csv("table.csv", index=False)
    run = first_placebo("""
        import pandas as pd
        table = pd.read_csv("table.csv")
        y = (table["mood"] != "calm").to_numpy()
        report(table.iloc[:, -6:].to_numpy(), y, table.subject.to_numpy())""")
    assert run.permuted.startswith("'mood'")


def test_a_column_that_says_who_is_a_patient_is_the_label_and_not_the_person():
    table = pd.DataFrame({"subject": WHO, "patient": WHO // 6})
    table.join(pd.DataFrame(features(WHO // 6))).to_csv("table.csv", index=False)
    run = first_placebo("""
        import pandas as pd
        table = pd.read_csv("table.csv")
        report(table.iloc[:, -6:].to_numpy(), table.patient.to_numpy(), table.subject.to_numpy())
    """)
    assert run.permuted.startswith("'patient'") and "people's labels" in run.permuted


def test_a_score_that_is_a_mean_says_so_and_names_its_line():
    by_person(WHO % 2)
    placebo = first_placebo(FILES + "y = who % 2\nreport(X, y, who)")
    real = WatchedRun.model_validate_json(Path("watch.json").read_bytes())
    text = audited("train.py", real, [placebo], [HeldOutRun()], []).text
    assert "of 1.00, as the mean of 3 scores at line 12." in text


def test_labels_that_travel_with_the_signal_give_no_placebo():
    by_person(np.arange(120) % 10 // 5)
    found = first_placebo(FILES + "report(X, np.arange(120) % 10 // 5, who)")
    assert "its labels were not found" in found.why


def result(value, key="last", chance=0.5, shares=None):
    named = {"key": key, "metric": "accuracy", "by": "script", "model": "SVC"}
    return ScriptScore(**named, value=value, chance=chance, shares=shares)


def verdict(values, earlier=None, agreement=0.0, status=0, why=None, people=True):
    real = WatchedRun(
        status=status,
        text=".",
        people={"count": 12, "source": "a column"} if people else None,
        results=[result(0.8, "first"), result(0.9)],
        reported=result(0.9),
    )
    made = [
        PlaceboRun(
            source=0,
            agreement=agreement + n / 1000,
            failure=None if value else "boom",
            results=[result(first, "first"), result(value)] if value else [],
        )
        for n, (first, value) in enumerate(zip(earlier or values, values, strict=True))
    ]
    return audited("train.py", real, [PlaceboRun(why=why)] if why else made, [HeldOutRun()], [])


def test_only_an_audit_that_checked_everything_clears_a_script():
    fair, high = [0.45, 0.55] * 5, [0.75, 0.85] * 5
    assert (verdict(fair).status, verdict(high).status) == (0, 1)
    assert verdict(fair, status=2).status == verdict(fair, why="none").status == 2
    assert "failed on too many (boom)" in verdict([*fair[:6], *[None] * 4]).text
    assert verdict([*fair[:8], None, None]).notes == [
        "2 placebos could not be made, or gave no score."
    ]
    still_real = verdict(high, agreement=0.5)
    assert (still_real.status, still_real.leaks, still_real.placebo) == (2, None, None)
    hidden = verdict(fair, earlier=high)
    assert (hidden.status, hidden.score) == (1, 0.8)


def test_one_leak_does_not_hide_that_people_were_not_checked():
    high = [0.75, 0.85] * 5
    assert "People could not be checked" in verdict(high, status=1, people=False).text
    assert "could not be checked" not in verdict(high, status=1).text


def test_luck_in_a_small_test_set_does_not_raise_chance():
    def tested(*shares):
        return [result(0, chance=max(s, 1 - s), shares={"a": s, "b": 1 - s, "": s}) for s in shares]

    assert chances_of(tested(0.2, 0.8)).mean() == pytest.approx(0.5)
    assert chances_of(tested(0.4, 1.0)).tolist() == [0.4, 1.0]


def test_the_command_catches_a_t_test_on_all_rows_and_reruns_only_what_changed(tmp_path):
    table = pd.DataFrame(features(WHO % 2, effect=0, width=400)).add_prefix("band")
    table = table.assign(subject=WHO, sex=WHO // 6, outcome=np.array(["well", "ill"])[WHO % 2])
    Path("eeg").mkdir()
    table.to_csv("eeg/table.csv", index=False)
    Path("model.txt").write_text("mine")
    cells = [
        "!pip install pandas\n" + MODEL,
        "import pandas as pd\nopen('model.txt', 'w')\ndf = pd.read_csv('/content/table.csv')",
        "X, y = df.filter(like='band').to_numpy(), (df.outcome == 'ill').to_numpy()\n"
        "best = np.argsort(-abs(X[y].mean(0) - X[~y].mean(0)))[:20]\n"
        "report(X[:, best], y, df.subject.to_numpy())",
    ]
    listed = [{"cell_type": "code", "source": cell} for cell in cells]
    Path("my <b>.ipynb").write_text(json.dumps({"cells": listed}))

    def audit():
        words = ["audit", "--data", str(tmp_path / "eeg"), "--placebos", "3", "my <b>.ipynb"]
        command = [sys.executable, "-m", "eegleak", *words]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    done = audit()
    assert done.returncode == 1, done.stderr
    found = json.loads(Path("results/my-b-/summary.json").read_bytes())["script"]
    assert found["leaks"] and found["chance"] == 0.5 and len(found["values"]) == 3
    assert found["people"]["count"] == 12 and "'outcome'" in found["permuted"]
    assert found["text"] in done.stdout and "pip install" in done.stderr
    page = Path("results/my-b-/report.html").read_text(encoding="utf-8")
    assert "It leaks" in page and "<b>" not in page and str(tmp_path) not in page
    assert Path("model.txt").read_text() == "mine"

    again = audit()
    assert (again.returncode, again.stdout) == (
        1,
        done.stdout,
    ) and "Nothing to be done" in again.stderr
    table.drop(columns="outcome").to_csv("eeg/table.csv", index=False)
    failed = audit()
    assert failed.returncode == 2 and "cell 3, line 1: AttributeError" in failed.stderr
    assert not Path("results/my-b-/report.html").exists()

"""After any edit to data, settings, code or results, a rerun equals a run in an empty folder.

EEGLEAK_EDITS=300 makes about that many random edits, in place of a few.
"""

import os
import shutil
import tempfile
from pathlib import Path

import hypothesis
import pandas as pd
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import forked
import made

EDITS = int(os.environ.get("EEGLEAK_EDITS", 8))
SOURCES = {
    "sheet": {"kind": "recordings", "path": "data/sheet.csv"},
    "table": {"kind": "table", "path": "data/table.csv", "recording": "recording"},
}
MODELS = {
    "one": {"factory": "one/model.py:make", "files": ["one/c.txt"]},
    "two": {"factory": "two/model.py:make"},
    "lab": {"estimator": "lab.model.make"},
}
BASE = "from sklearn.linear_model import LogisticRegression as Base\n"
USERS_CODE = {
    "one/model.py": BASE + "import numpy, utils\n"
    "def make(): return Base(C=utils.C * numpy.loadtxt('one/c.txt').item())",
    "two/model.py": BASE + "class Model(Base):\n"
    "    def fit(self, X, y):\n"
    "        from utils import C\n"
    "        return super().fit(X * C, y)\n"
    "def make(): return Model()",
    "site/lab/model.py": BASE + "from lab.settings import C\ndef make(): return Base(C=C)",
    "site/lab/__init__.py": "",
}
HELPERS = ["one/utils.py", "two/utils.py", "site/lab/settings.py", "one/c.txt"]
OWN_CODE = [
    (
        "models/logistic.py",
        "= LogisticRegression(class_weight",
        "= LogisticRegression(C=9, class_weight",
    ),
    ("config/cleaning.py", "seconds: PositiveFloat = 4.0", "seconds: PositiveFloat = 1 + 1"),
]
SETTINGS = [
    {"seed": 7},
    {"seed": 42},
    {"keep": {"subjects": ["s00", "s01", "s02", "s03"]}},
    {"keep": {}},
    {"classifiers": ["two", "logistic"]},
    {"classifiers": ["logistic", *MODELS]},
    *({"dataset": source} for source in SOURCES.values()),
]
RESULTS = [
    "summary.json",
    "predictions",
    "folds",
    "features",
    "work/cohort.parquet",
    "work/records",
]
NOT_THE_USERS = shutil.ignore_patterns("results", ".snakemake", "__pycache__")
FRESH = {}  # what a run in an empty folder gives, by the state of the project
digits = st.integers(1, 9)
people = st.integers(0, 4)


class Project(RuleBasedStateMachine):
    """Every file of the user's keeps one size and one time, so only its content tells."""

    def __init__(self):
        super().__init__()
        self.base = Path(tempfile.mkdtemp(dir=Path.cwd()))
        self.folder, self.code = self.base / "project", forked.copy_of_eegleak(self.base / "code")
        self.results, self.history = self.folder / "results/t", []
        self.config = {
            "dataset": SOURCES["sheet"],
            "models": MODELS,
            "classifiers": ["logistic", *MODELS],
            "protocols": {"random_window": {"splits": 1}, "subject_held_out": {"folds": 2}},
            "analyses": [],
        }
        for name, text in USERS_CODE.items():
            self.write(name, text)
        for value, name in enumerate(HELPERS, start=1):
            self.edit_a_helper(name, value)
        rows = [f"s0{person},r{person}.fif,{'ab'[person % 2]}" for person in range(5)]
        self.write("data/sheet.csv", "\n".join(["subject,path,label", *rows]))
        for person in range(5):
            self.replace_a_recording(person, 10 + person)
        self.replace_the_table(0)

    def write(self, name, text=None):
        path = self.folder / name
        if text is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        os.utime(path, (1e9, 1e9))

    @rule(person=people, seed=digits)
    def replace_a_recording(self, person, seed):
        data = made.raw(100 * person + seed, made.CHANNELS[:2])
        self.write(made.save(data, self.folder / f"data/r{person}.fif"))

    @rule(person=st.integers(0, 3))
    def swap_two_recordings(self, person):
        a, b, spare = (self.folder / f"data/r{name}.fif" for name in (person, person + 1, "x"))
        for old, new in ((a, spare), (b, a), (spare, b)):
            old.rename(new)

    @rule(seed=digits)
    def replace_the_table(self, seed):
        table = made.table(people=5, seed=seed).drop(columns="onset")
        self.write("data/table.csv", table.to_csv(index=False, float_format="%+.4f"))

    @rule(name=st.sampled_from(HELPERS), value=digits)
    def edit_a_helper(self, name, value):
        self.write(name, "C = " * name.endswith(".py") + f"0.{value}")

    @rule(edit=st.sampled_from(OWN_CODE))
    def edit_eegleak(self, edit):
        path = self.code / "workflow/eegleak" / edit[0]
        old, new = edit[1:] if edit[1] in path.read_text() else edit[:0:-1]
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    @rule(change=st.sampled_from(SETTINGS))
    def change_a_setting(self, change):
        self.config |= change

    @rule(age=st.integers(2, 4), part=st.sampled_from(["", *RESULTS]))
    def restore_older_results(self, age, part):
        """As a backup would, but dated now, so that they look as new as can be."""
        older = self.history[-min(age, len(self.history))] / part
        self.delete(part)
        if older.is_dir():
            shutil.copytree(older, self.results / part)
        elif older.exists():
            shutil.copy(older, self.results / part)

    @rule(part=st.sampled_from([*RESULTS, "preprocessed", "../../.snakemake"]))
    def delete(self, part):
        path = (self.results / part).resolve()
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    @rule(part=st.sampled_from(["work/channels.json", "work/size_check.json", "work/cohort.json"]))
    def run_in_part(self, part):
        """After edits, make one file and touch the rest. That must make nothing look current."""
        where = {"folder": self.folder, "root": self.code, "fails": None}
        self.config["seed"] = self.config.get("seed", 0) + 1
        self.replace_a_recording(0, self.config["seed"])
        forked.snakemake(self.config, f"results/t/{part}", **where)
        forked.snakemake(self.config, "results/t/summary.json", "--touch", **where)

    @invariant()
    def a_rerun_equals_a_fresh_run(self):
        self.latest = self.outcome(self.folder)
        self.history.append(shutil.copytree(self.results, self.base / str(len(self.history))))
        if len(self.history) == 1:
            FRESH[self.state()] = self.latest
        if self.state() not in FRESH:
            fresh = shutil.copytree(self.folder, f"{self.history[-1]}-fresh", ignore=NOT_THE_USERS)
            FRESH[self.state()] = self.outcome(fresh)
        assert self.latest == FRESH[self.state()]

    def state(self):
        """All that the edits change, but for the results."""
        files = [self.folder / name for name in HELPERS] + sorted(self.folder.glob("data/*"))
        files += [self.code / "workflow/eegleak" / name for name, _, _ in OWN_CODE]
        return repr(self.config), *(file.read_bytes() for file in files)

    def outcome(self, folder):
        tables = [
            f"results/t/predictions/subject_held_out/{name}.parquet"
            for name in self.config["classifiers"]
        ]
        targets = ["results/t/summary.json", *tables]
        run = forked.snakemake(self.config, *targets, folder=folder, root=self.code)
        return run.summary, [pd.read_parquet(Path(folder, table)).to_csv() for table in tables]

    def teardown(self):
        shutil.rmtree(self.base)


def test_random_edits():
    steps = 4 if EDITS < 50 else 12
    settings = hypothesis.settings(
        max_examples=-(-EDITS // steps),
        stateful_step_count=steps,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    run_state_machine_as_test(hypothesis.seed(42)(lambda: Project()), settings=settings)


def test_each_kind_of_edit_changes_the_results():
    project = Project()
    project.a_rerun_equals_a_fresh_run()
    seen = [project.latest]
    for edit, *arguments in [
        (project.swap_two_recordings, 0),
        *((project.edit_a_helper, name, 9) for name in HELPERS),
        *((project.edit_eegleak, edit) for edit in OWN_CODE),
        (project.change_a_setting, {"dataset": SOURCES["table"]}),
        (project.replace_the_table, 1),
    ]:
        edit(*arguments)
        seen.append(project.outcome(project.folder))
        assert seen[-1] not in seen[:-1], (edit.__name__, arguments)
    for part in ("", "predictions"):
        project.restore_older_results(len(project.history), part)
        assert project.outcome(project.folder) == seen[-1]
    project.a_rerun_equals_a_fresh_run()

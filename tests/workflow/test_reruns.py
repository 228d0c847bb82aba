"""One result folder goes through every kind of change. Each step builds on the one before."""

import os
import shutil
import time
from collections import Counter

import pandas as pd
import pytest

import forked
import made
from running import snakemake

pytestmark = pytest.mark.xdist_group("reruns")
SUMMARY = "results/t/summary.json"  # the report is slow to draw, and comes last in any case
EVALUATION = Counter(cohort=1, size_check=1, folds=2, evaluate=2, summary=1)


class Project:
    def __init__(self, folder):
        self.folder, self.root = folder, forked.copy_of_eegleak(folder / "code")
        self.config = {"classifiers": ["logistic"], "analyses": []}

    def run(self, **changes):
        self.config |= changes
        return forked.snakemake(self.config, SUMMARY, folder=self.folder, root=self.root).jobs

    def planned(self, **changes):
        where = {"folder": self.folder, "root": self.root}
        return forked.planned(self.config | changes, SUMMARY, **where)

    def edit(self, module):
        with (self.root / "workflow/eegleak" / module).open("a") as file:
            file.write("EDITED = True\n")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reruns"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.folder)
        project.run(dataset=made.sheet())
    return project


def test_nothing_changed(project):
    sheet = project.folder / "sheet.csv"
    pd.read_csv(sheet)[::-1].to_csv(sheet, index=False)
    (project.folder / "r1.fif").touch()
    for module in ("report/page", "sources/feature_table", "sources/eegmat", "splits/outside"):
        project.edit(f"{module}.py")
    assert project.run() == {}


def test_a_deleted_result_is_made_only_when_it_is_needed(project):
    (windows := project.folder / "results/t/preprocessed/s1-epo.fif").unlink()
    assert project.planned() == {}
    where = {"folder": project.folder, "root": project.root}
    # Snakemake examines no job below the survey once that has to run.
    (project.folder / "results/t/work/records/work/channels.json.record").unlink()
    forked.snakemake(project.config, "results/t/preprocessed/s1-epo.fif", **where)
    assert windows.exists()


@pytest.mark.parametrize("date", [0, time.time() + 86_400], ids=["undated", "tomorrow"])
def test_one_stale_file_is_made_again_whatever_its_date_and_without_snakemakes_notes(project, date):
    folds, where = "results/t/folds/random_window.parquet", {"folder": project.folder}
    project.run()
    before = (project.folder / folds).read_bytes()
    shutil.rmtree(project.folder / ".snakemake")
    for file in (project.folder / "results").rglob("*"):
        os.utime(file, (date, date))
    project.config["seed"] = 1 + (date > 0)
    jobs = forked.snakemake(project.config, folds, root=project.root, **where).jobs
    assert jobs == {"folds": 1} and (project.folder / folds).read_bytes() != before


def test_filter_or_window_changed(project):
    everything = EVALUATION + Counter(survey=1, preprocess=4, features=4)
    assert project.planned(filter={"low": 2}) == everything
    assert project.run(window={"seconds": 2}) == everything


def test_bands_changed_while_the_results_between_are_deleted(project):
    results = project.folder / "results/t"
    for name in ("features", "folds", "work/folds"):
        shutil.rmtree(results / name)
    for name in ("cohort.json", "cohort.parquet", "size_check.json"):
        (results / "work" / name).unlink()
    assert project.planned() == {}
    assert project.run(bands={"a": [4, 9], "b": [9, 20]}) == EVALUATION + Counter(features=4)


def test_a_stages_code_edited(project):
    project.edit("features/extract.py")
    assert project.planned() == EVALUATION + Counter(features=4)
    shutil.copy(
        made.ROOT / "workflow/eegleak/features/extract.py",
        project.root / "workflow/eegleak/features",
    )


def test_a_recording_replaced_and_a_subject_added(project):
    made.save(made.raw(77), project.folder / "r0.fif")
    assert project.planned() == EVALUATION + Counter(survey=1, preprocess=1, features=1)
    made.save(made.raw(78), project.folder / "new.fif")
    with (project.folder / "sheet.csv").open("a") as file:
        file.write("new,new.fif,a\n")
    # A setting changed at the same time must still reach the others.
    jobs = project.run(bands={"a": [4, 9], "b": [9, 25]})
    assert jobs == EVALUATION + Counter(survey=1, preprocess=2, features=5)


def test_a_classifier_added(project):
    jobs = project.run(classifiers=["logistic", "svm"])
    assert jobs == Counter(size_check=1, evaluate=2, summary=1)


def test_a_built_in_model_is_one_file_and_one_line(project):
    package = project.root / "workflow/eegleak"
    (package / "models/guess.py").write_text("from sklearn.dummy import DummyClassifier as Guess")
    listed = package / "config/built_in_models.py"
    before = listed.read_text()
    listed.write_text(before + 'BUILT_IN_MODELS["guess"] = BuiltIn("guess.Guess", "cheap", "x")')
    jobs = project.run(classifiers=["logistic", "svm", "guess"])
    assert jobs == Counter(evaluate=2, summary=1)
    listed.write_text(before)
    assert project.run(classifiers=["logistic", "svm"]) == Counter(summary=1)


def test_more_permutations_reuse_those_done(project):
    project.run(analyses=["nulls"], permutations=50)
    assert project.planned(permutations=100) == Counter(permute=4, nulls=1, summary=1)


def test_all_that_equals_a_fresh_run_on_two_cores(project):
    project.run()
    for file in project.folder.glob("*.*"):
        if file.is_file():
            shutil.copy(file, ".")
    fresh = snakemake(project.config, SUMMARY, cores=2)
    assert (fresh.results / "summary.json").read_text() == (project.folder / SUMMARY).read_text()

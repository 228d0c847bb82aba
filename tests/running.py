"""Run the product: its first stages in this process, or the whole workflow as a user does."""

import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from eegleak.cohort.loading import Cohort
from eegleak.config.built_in_models import BUILT_IN_MODELS
from eegleak.config.loading import check_settings
from eegleak.config.models import Model
from eegleak.core.files import read_json
from eegleak.core.paths import native_path
from eegleak.models.building import Classifier
from eegleak.models.catalogue import as_model
from eegleak.runner.jobs import job
from eegleak.runner.plan import Plan
from eegleak.runner.worker import task_named
from made import ROOT


def call(task, paths, **settings):
    return task_named(task)(**paths, **job(task, **settings)["settings"])


def subjects(dataset, **settings):
    """Survey, preprocess and describe every subject. Return the plan and the files' folder."""
    plan = Plan(check_settings({"name": "t", "dataset": dataset, **settings}))
    chosen, folder = plan.settings, Path(f"out{len(list(Path().glob('out*')))}")
    folder.mkdir()
    if plan.is_table:
        paths = {
            "features": folder / "f",
            "rows": folder / "t.parquet",
            "notes": folder / "t.notes",
        }
        file = native_path(plan.dataset.path)
        call("sources.feature_table", paths, file=file, dataset=plan.dataset, keep=chosen.keep)
        return plan, folder
    if plan.manifest.made_by == "split_table":
        files = [Path(recording.path) for recording in plan.every_recording]
        files[0].parent.mkdir(parents=True, exist_ok=True)
        call("sources.sample_table", {"files": files}, **plan.splitting())
    agreed = {"plan": folder / "plan.json"}
    call("signal.survey", agreed | {"survey": folder / "survey.json"}, **plan.surveying())
    agreed = {} if chosen.bad_channels == "error" else agreed
    for stem in plan.recordings:
        epochs = {"epochs": folder / f"{stem}-epo.fif"}
        notes = {"notes": folder / f"{stem}.notes"}
        call("signal.preprocess", agreed | epochs | notes, **plan.preprocessing(stem))
        features = {"features": folder / f"{stem}.parquet"}
        call("features.extract", epochs | features, **plan.describing())
    return plan, folder


def gathered(dataset, **settings):
    plan, folder = subjects(dataset, **settings)
    files = {"table": folder / "cohort", "description": folder / "cohort.json"}
    parts = {"features": sorted(folder.glob("*.parquet")), "notes": sorted(folder.glob("*.notes"))}
    survey = {} if plan.is_table else {"survey": folder / "survey.json"}
    call("cohort.gather", files | parts | survey, **plan.gathering())
    return Cohort(**files)


def findings(cohort, code=None):
    return [f for f in read_json(cohort.description)["findings"] if code in (None, f["code"])]


def classifier(name="logistic", **model):
    return Classifier(
        name=name, model=Model(**model) if model else as_model(BUILT_IN_MODELS[name]), seed=42
    )


@dataclass
class Run:
    status: int
    output: str
    results: Path

    @property
    def jobs(self):
        return Counter(re.findall(r"Finished jobid: \d+ \(Rule: (?!all\b)(\w+)\)", self.output))

    @property
    def summary(self):
        return json.loads((self.results / "summary.json").read_bytes())

    def score(self, classifier, protocol, subset="all"):
        names = {"classifier": classifier, "protocol": protocol, "subset": subset}
        (entry,) = (s for s in self.summary["scores"] if names.items() <= s.items())
        return entry

    def parquet(self, name):
        return pd.read_parquet(self.results / name)


def command(config, *flags, folder=".", root=ROOT, cores=1):
    folder = Path(folder).resolve()
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump({"name": "t"} | config, sort_keys=False))
    where = ["-s", root / "Snakefile", "-d", folder, "--configfile", folder / "config.yaml"]
    return [sys.executable, "-m", "snakemake", *flags, *map(str, where), f"-c{cores}"]


def snakemake(config, *flags, folder=".", fails=False, **where):
    words = command(config, *flags, folder=folder, **where)
    done = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900
    )
    assert bool(done.returncode) == fails, done.stdout[-4000:]
    assert "Traceback" not in done.stdout and 'File "' not in done.stdout, done.stdout[-4000:]
    results = Path(folder).resolve() / "results" / config.get("name", "t")
    return Run(done.returncode, done.stdout, results)

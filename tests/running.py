"""Run the product: its first stages in this process, or the whole workflow as a user does."""

import json
import re
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace as Files

import pandas as pd
import yaml

from eegleak.cohort.loading import Cohort
from eegleak.config.built_in_models import BUILT_IN_MODELS
from eegleak.config.loading import check_settings
from eegleak.config.models import Model
from eegleak.files.writing import read_json
from eegleak.models.building import Classifier
from eegleak.models.catalogue import as_model
from eegleak.runner.plan import Plan
from eegleak.runner.worker import evaluate
from made import ROOT

ROLES = ("plan", "survey", "epochs", "notes", "features", "people", "table", "description")
NO_FILES = Files(**dict.fromkeys(ROLES))


class Inspected(Plan):
    """What the first jobs would be given, for tests that look at that."""

    def surveying(self):
        return {"reads": list(map(Path, self.survey(NO_FILES).reads))}

    def preprocessing(self, stem):
        return {"reads": list(map(Path, self.preprocess(stem, NO_FILES, NO_FILES).reads))}

    def describing(self):
        return {"also": ",".join(self.features(NO_FILES, NO_FILES).digests)}

    def gathering(self):
        return self.cohort(NO_FILES, NO_FILES).keywords


def subjects(dataset, **settings):
    """Survey, preprocess and describe every subject. Return the plan and the files' folder."""
    plan = Inspected(check_settings({"name": "t", "dataset": dataset, **settings}))
    folder = Path(f"out{len(list(Path().glob('out*')))}")
    folder.mkdir()
    if plan.is_table:
        output = Files(features=folder / "f", rows=folder / "t.parquet", notes=folder / "t.notes")
        evaluate(plan.import_table(output), {})
        return plan, folder
    if plan.manifest.made_by == "split_table":
        files = [Path(recording.path) for recording in plan.every_recording]
        files[0].parent.mkdir(parents=True, exist_ok=True)
        evaluate(plan.split_table(Files(files=files)), {})
    surveyed = Files(plan=folder / "plan.json", survey=folder / "survey.json")
    evaluate(plan.survey(surveyed), {})
    agreed = Files(plan=None) if plan.settings.bad_channels == "error" else surveyed
    for stem in plan.recordings:
        windows = Files(epochs=folder / f"{stem}-epo.fif", notes=folder / f"{stem}.notes")
        evaluate(plan.preprocess(stem, agreed, windows), {})
        evaluate(plan.features(windows, Files(features=folder / f"{stem}.parquet")), {})
    return plan, folder


def gathered(dataset, **settings):
    plan, folder = subjects(dataset, **settings)
    parts = Files(
        features=sorted(folder.glob("*.parquet")),
        notes=sorted(folder.glob("*.notes")),
        survey=None if plan.is_table else folder / "survey.json",
        people=None,
    )
    files = {"table": folder / "cohort", "description": folder / "cohort.json"}
    evaluate(plan.cohort(parts, Files(**files)), {})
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
        return Counter(
            re.findall(r"Finished jobid: \d+ \(Rule: (?!all\b|default\b)(\w+)\)", self.output)
        )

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

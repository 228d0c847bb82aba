"""The job that collects every result in summary.json and scores.tsv."""

import platform
from importlib import metadata
from pathlib import Path

import pandas as pd

from eegleak.analyses.settings import StoredSettings
from eegleak.analyses.summary import FORMAT, Summary
from eegleak.config.built_in_models import entry_named
from eegleak.files.writing import read_json, write_json, write_tsv
from eegleak.report.checklist import checklist
from eegleak.report.published import PUBLISHED, is_the_study
from eegleak.report.threats import name_threats
from eegleak.scoring.results import Scores

FIRST_COLUMNS = ("split", "balanced_accuracy", "roc_auc", "r2", "mae", "test_windows")
PACKAGES = ["snakemake", "mne", "numpy", "scipy", "pandas", "scikit-learn"]


def run(
    settings: StoredSettings,
    version: str,
    description: Path,
    parts: list[Path],
    summary: Path,
    scores: Path,
) -> None:
    settings, cohort = StoredSettings.model_validate(settings), read_json(description)
    cohort["data"]["simulated"] = settings.dataset.kind == "simulated"
    merged = {key: cohort[key] for key in ("data", "design", "findings", "links")}
    merged = {"format": FORMAT, **merged, "skipped": [], "scores": []}
    for path in parts:
        for section, content in read_json(path).items():
            if not isinstance(content, list):
                merged[section] = content
            elif content:
                merged.setdefault(section, []).extend(content)
    versions = {"eegleak": version, "python": platform.python_version()}
    result = Summary.model_validate(merged | {"settings": settings, "versions": versions})

    _drop_repeats_and_unused_models(result)
    own = (entry_named(name, result.design.label_type).package for name in result.models)
    result.versions |= {name: metadata.version(name) for name in (*PACKAGES, *own) if name}
    if is_the_study(result):
        result.published = PUBLISHED
    name_threats(result)
    result.checklist = checklist(result)
    write_json(summary, merged | result.model_dump())  # in the order of the parts
    write_tsv(scores, _score_table(result.scores).assign(simulated=result.data.simulated))


def _drop_repeats_and_unused_models(summary: Summary) -> None:
    """Several jobs may give one finding or reason. A model that was left out needs no other."""
    settings, skipped = summary.settings, summary.skipped
    left_out = {entry.classifier for entry in skipped if entry.analysis == "models"}
    for_all = {(entry.analysis, entry.reason) for entry in skipped if not entry.classifier}
    summary.findings = list({found.message: found for found in summary.findings}.values())
    summary.skipped = []
    for entry in skipped:
        is_said = entry.classifier in left_out or (entry.analysis, entry.reason) in for_all
        is_needed = entry.analysis == "models" or not entry.classifier or not is_said
        if is_needed and entry not in summary.skipped:
            summary.skipped.append(entry)
    settings.classifiers = [name for name in settings.classifiers if name not in left_out]
    settings.regressors = settings.regressors and settings.classifiers


def _score_table(scores: list[Scores]) -> pd.DataFrame:
    if not scores:
        return pd.DataFrame(columns=["subset", "protocol", "classifier", "split"])
    return pd.DataFrame(
        {"subset": entry.subset, "protocol": entry.protocol, "classifier": entry.classifier}
        | {key: getattr(split, key) for key in FIRST_COLUMNS if key in split.model_fields_set}
        | {f"recall_{label}": recall for label, recall in (split.recall or {}).items()}
        | split.model_dump(exclude={"recall"})  # any further metrics
        for entry in scores
        for split in entry.splits
    )

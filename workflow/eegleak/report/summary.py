"""The job that collects every result in summary.json and scores.tsv."""

import platform
from importlib import metadata
from pathlib import Path

import pandas as pd

from eegleak.config.built_in_models import BUILT_IN_MODELS
from eegleak.core.files import Json, read_json, write_json, write_tsv
from eegleak.report.checklist import checklist
from eegleak.report.published import published_for
from eegleak.report.results import Summary
from eegleak.report.threats import name_threats

FORMAT = 1
ALWAYS = ("findings", "skipped", "scores", "links")
FIRST_COLUMNS = ("split", "balanced_accuracy", "roc_auc", "r2", "mae", "test_windows")
PACKAGES = ["snakemake", "mne", "numpy", "scipy", "pandas", "scikit-learn"]
PACKAGES_OF = {name: model.package for name, model in BUILT_IN_MODELS.items() if model.package}


def run(
    settings: Json, version: str, description: Path, parts: list[Path], summary: Path, scores: Path
) -> None:
    cohort = read_json(description)
    is_simulated = settings["dataset"]["kind"] == "simulated"
    merged: Json = {
        "format": FORMAT,
        "data": {"simulated": is_simulated, **cohort["data"]},
        "design": cohort["design"],
        "findings": cohort["findings"],
        "links": cohort["links"],
        "skipped": [],
    }
    for path in parts:
        for section, content in read_json(path).items():
            if isinstance(content, list):
                merged.setdefault(section, []).extend(content)
            else:
                merged[section] = content
    merged.setdefault("scores", [])
    merged["findings"] = list({f["message"]: f for f in merged["findings"]}.values())
    left_out = [s["classifier"] for s in merged["skipped"] if s["analysis"] == "models"]
    merged["skipped"] = _once_each(
        [
            s
            for s in merged["skipped"]
            if s["analysis"] == "models" or s.get("classifier") not in left_out
        ]
    )
    for key in ("classifiers", "regressors"):
        settings[key] = settings[key] and [name for name in settings[key] if name not in left_out]
    merged = {k: v for k, v in merged.items() if v != [] or k in ALWAYS}
    if published := published_for(settings, merged["data"]):
        merged["published"] = published
    packages = PACKAGES + [PACKAGES_OF[c] for c in settings["classifiers"] if c in PACKAGES_OF]
    merged["settings"] = settings
    merged["versions"] = {"eegleak": version, "python": platform.python_version()}
    merged["versions"] |= {package: metadata.version(package) for package in packages}
    name_threats(merged)
    merged["checklist"] = [row.model_dump() for row in checklist(merged)]
    Summary.model_validate(merged)
    write_json(summary, merged)
    write_tsv(scores, _score_table(merged["scores"]).assign(simulated=is_simulated))


def _once_each(skipped: list[Json]) -> list[Json]:
    """Several jobs of an analysis give one reason. One that holds for all needs no classifier."""
    for_all = {(s["analysis"], s["reason"]) for s in skipped if "classifier" not in s}
    return list(
        {
            tuple(entry.values()): entry
            for entry in skipped
            if "classifier" not in entry or (entry["analysis"], entry["reason"]) not in for_all
        }.values()
    )


def _score_table(scores: list[Json]) -> pd.DataFrame:
    if not scores:
        return pd.DataFrame(columns=["subset", "protocol", "classifier", "split"])
    return pd.DataFrame(
        {key: entry[key] for key in ("subset", "protocol", "classifier")}
        | {key: split[key] for key in FIRST_COLUMNS if key in split}
        | {f"recall_{label}": recall for label, recall in split.get("recall", {}).items()}
        | {key: value for key, value in split.items() if key != "recall"}  # any further metrics
        for entry in scores
        for split in entry["splits"]
    )

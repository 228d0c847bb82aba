"""What users stored with commit 500fff7 still works. make_released.sh made the archive."""

import json
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import yaml

import forked
from eegleak.cli.main import main

SUMMARY = "results/t/summary.json"


def test_a_released_folder_its_folds_and_predictions_give_the_same_results(capsys):
    with tarfile.open(Path(__file__).with_name("released-0.1.0.tar.xz")) as archive:
        archive.extractall(filter="data")
    results, before = Path("results/t"), json.loads(Path(SUMMARY).read_text())
    stored = {
        path: pd.read_parquet(path)
        for kind in ("features", "folds", "predictions")
        for path in (results / kind).rglob("*.parquet")
    }
    assert len(stored) == 4 + 3 + 5 and main(["check-split", "split.parquet"]) == 0

    config = yaml.safe_load(Path("config.yaml").read_text())
    run = forked.snakemake(config, SUMMARY)
    assert run.jobs["evaluate"] == 5  # with no records of its own, nothing in it is trusted
    for path, old in stored.items():
        pd.testing.assert_frame_equal(pd.read_parquet(path)[old.columns], old, atol=1e-4)
    ids = [{p["protocol"]: p["folds_id"] for p in s["protocols"]} for s in (before, run.summary)]
    assert ids[0] == ids[1]
    for old in before["scores"]:
        new = run.score(old["classifier"], old["protocol"])
        for metric in ("balanced_accuracy", "roc_auc"):
            assert new[metric] == pytest.approx(old[metric])

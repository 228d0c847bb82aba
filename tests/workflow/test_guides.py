"""The examples in the docs, on small made-up data."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import made
from forked import snakemake
from made import ROOT
from running import command


def examples(page, language="yaml"):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_own_models_and_predictions_made_elsewhere():
    own, elsewhere = map(yaml.safe_load, examples("models.md"))
    (factory,) = examples("models.md", "python")
    Path("my_models.py").write_text(factory)
    dataset = {"kind": "simulated", "subjects": 6, "seconds": 24, "channels": 3}
    config = {"dataset": dataset, "protocols": {"random_window": {"splits": 2}}} | own
    config["models"]["lda"] = {"estimator": own["models"]["my_lda"]["estimator"]}
    config |= {"classifiers": [*own["classifiers"], "lda", "riemann"], "analyses": []}
    snakemake(config, "results/t/summary.json")
    subprocess.run(
        [sys.executable, ROOT / "docs/examples/train_elsewhere.py", "results/t"], check=True
    )
    config["models"] |= elsewhere["models"]
    config |= {"classifiers": ["lda", *elsewhere["classifiers"]], "repeats": 1}
    run = snakemake(config | {"analyses": ["verdict", "per_subject"]}, "results/t/summary.json")
    for protocol in ("random_window", "subject_held_out"):
        inside, outside = (run.score(name, protocol) for name in ("lda", "my_net"))
        assert inside["splits"] == outside["splits"]
    assert [entry["classifier"] for entry in run.summary["verdict"]] == ["lda", "my_net"]
    reasons = [own["reason"] for own in run.summary["skipped"] if own.get("classifier") == "my_net"]
    assert any("made elsewhere" in reason for reason in reasons)


@pytest.mark.parametrize("flag", ["--summary", "--rulegraph"])
def test_flags_that_only_look_need_no_cores(flag):
    *words, _cores = command({"dataset": made.sheet()}, flag)
    assert "report" in subprocess.run(words, capture_output=True, text=True, check=True).stdout

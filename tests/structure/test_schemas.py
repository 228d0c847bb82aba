from pathlib import Path

import jsonschema
import pytest
import yaml

from eegleak.analyses.summary import Summary
from eegleak.config.loading import check_settings
from eegleak.core.results import Sections, Skipped
from eegleak.files.writing import read_json
from eegleak.schemas import schemas
from made import ROOT

SCHEMAS = schemas()
CONFIG = jsonschema.Draft202012Validator(SCHEMAS["config.schema.json"])
SUMMARY = jsonschema.Draft202012Validator(SCHEMAS["summary.schema.json"])
START = "name: t\ndataset: {kind: simulated}\n"


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_saved_schemas_follow_the_types(name):
    jsonschema.Draft202012Validator.check_schema(SCHEMAS[name])
    is_current = read_json(ROOT / "workflow/schemas" / name) == SCHEMAS[name]
    assert is_current, "Run: python -m eegleak.schemas"


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_fit(path):
    CONFIG.validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize(
    "line",
    [
        "classifiers: logistic",
        "analyses: nulls",
        "keep: {subjects: [1, 2]}",
        "protocols: {random_window: , leave_one_subject_out: }",
    ],
)
def test_the_schema_allows_the_configs_shorthands(line):
    config = yaml.safe_load(START + line)
    check_settings(config)
    CONFIG.validate(config)


@pytest.mark.parametrize("line", ["seeed: 1", "analyses: [null_s]", "permutations: 0"])
def test_the_schema_refuses_mistakes(line):
    assert not CONFIG.is_valid(yaml.safe_load(START + line))


@pytest.mark.parametrize("data", ["table", "simulated"])
def test_a_released_summary_is_valid_and_reads_whole(data):
    """Commit 500fff7 wrote these from made-up data. Between them they have every analysis."""
    summary = read_json(Path(__file__).with_name(f"summary_0.1.0_{data}.json"))
    SUMMARY.validate(summary)
    assert Summary.model_validate(summary).model_dump() == summary
    summary["verdict"][0]["new_subjects"]["ci"] = [0.5]
    assert not SUMMARY.is_valid(summary)


def test_an_optional_key_is_written_once_it_is_given():
    sections = Sections()
    assert sections.model_dump() == {}
    sections.skipped.append(Skipped(analysis="a", subset=None, reason="b"))
    assert sections.model_dump() == {"skipped": [{"analysis": "a", "subset": None, "reason": "b"}]}

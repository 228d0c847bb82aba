import re
from pathlib import Path

import pytest

from eegleak import InputError
from eegleak.config.loading import load_settings
from eegleak.config.schema import Settings
from made import ROOT

START = "name: t\ndataset: {kind: simulated}\n"
TABLE = "name: t\ndataset: {kind: table, path: t.csv, %s}"


def load(text):
    Path("c.yaml").write_bytes(text.encode())
    return load_settings([Path("c.yaml")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (START + "clasifiers: [svm]", "unknown key 'clasifiers'. Did you mean 'classifiers'"),
        (START + "classifiers: [logistc]", "Did you mean 'logistic'"),
        (START + "analyses: [null_s]", "Did you mean 'nulls'"),
        (START + "window: {second: 2}", "'window.second'. Did you mean 'seconds'"),
        (START + "seed: many", "seed: must be a valid integer, not 'many'"),
        (START + "window: {overlap: 50}", "window.overlap: must be less than 1"),
        (START + "filter: {low: 40, high: 1}", "must be below"),
        (START + "bands: {a: [13, 8]}", "bands.a"),
        (START + "seed: 1\nseed: 2", "line 4: 'seed' is set twice"),
        (START + "path: x", "belongs under dataset"),
        (START + "protocols:\n\town: 1", "line 4"),
        ("name: ../x\ndataset: {kind: simulated}", "becomes part of a path"),
        ("name: t\ndataset: {kind: tabel}", "Did you mean 'table'"),
        ("name: t\ndataset: {kind: table, path: t.csv}\nnotch: 50", "not to a table"),
        (START + "protocols: {random_window: {splits: 5000000}}", "or equal to 1000"),
        (START + "models: {a: {estimator: a.B}, A: {estimator: a.B}}", "differ only in case"),
        (START + "classifiers: [svm, svm]", "classifiers: 'svm' is listed twice"),
        (START + "channels: [Cz, Cz]", "channels: 'Cz' is listed twice"),
        (START + "models: {a: {estimater: a.B}}", "Did you mean 'estimator'"),
        (START + "script: {command: 'a {data}', score: '('}", "is no regular expression"),
        (TABLE % "subject_pattern: S", "dataset.subject_pattern: needs a group"),
        (TABLE % "encoding: utf-9", "dataset.encoding: 'utf-9' is unknown"),
        (TABLE % "seed: 1", "'dataset.seed'. It belongs at the top level"),
        (TABLE % "lable: y", "'dataset.lable'. Did you mean 'label'"),
        ("", "no settings"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=f"c.yaml.*{re.escape(message)}"):
        load(text)


def test_as_saved_on_windows():
    assert load("\ufeff" + START.replace("\n", "\r\n")) == load(START)


def test_ids_stay_text_and_parameters_get_their_types():
    models = "models: {m: {estimator: a.B, params: {C: 1e-3, on: true, n: 2, s: '2'}}}"
    settings = load(START + "keep: {subjects: [007, 1.10, no]}\n" + models)
    assert settings.keep.subjects == ["007", "1.10", "no"]
    assert settings.models["m"].params == {"C": 0.001, "on": True, "n": 2, "s": "2"}


def test_bands_replace_the_default_ones():
    assert load(START + "bands: {delta: [1, 4]}").bands == {"delta": (1, 4)}


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/**/*.yaml")), ids=lambda path: path.name)
def test_shipped_configs_load(path):
    assert load_settings([path]).classifiers


def test_every_key_is_documented():
    """Also those within a key such as `filter`, which have no row of their own."""
    quoted = re.findall("`.*?`", (ROOT / "config/README.md").read_text("utf-8"))
    schema = Settings.model_json_schema()
    keys = {key for section in (schema, *schema["$defs"].values()) for key in section["properties"]}
    assert keys <= set(re.findall(r"\w+", " ".join(quoted)))

"""`eegleak.run`: the whole workflow on data that is in memory."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from eegleak.analyses.summary import Summary
from eegleak.api import given, saving
from eegleak.api.arguments import WITHIN_A_PERSON
from eegleak.config.datasets import Recordings, Table
from eegleak.config.loading import check_settings
from eegleak.config.schema import Settings
from eegleak.files.writing import read_json
from eegleak.report.headline import headline
from eegleak.runner.launch import run_config
from eegleak.runner.ownership import ResultsFolder
from eegleak.sources.ids import check_label_column

DATASET_KEYS = {*Recordings.model_fields, *Table.model_fields}
DATASET_KEYS -= {"kind", "path", "may_lack_subject", *Settings.model_fields}


@dataclass(repr=False)
class RunResult:
    """`summary` is the content of summary.json, and `report` the path of report.html."""

    summary: dict[str, JsonValue]
    report: Path

    def __repr__(self) -> str:
        return f"{headline(Summary.model_validate(self.summary))}\n\nReport: {self.report}"

    def _repr_html_(self) -> str:
        page = html.escape(self.report.read_text(encoding="utf-8"))
        return (
            f'<iframe title="eegleak report" sandbox srcdoc="{page}" '
            'style="width: 100%; height: 40rem; border: 0; background: white"></iframe>'
        )


def run(
    data: Any, labels: Any = None, metadata: Any = None, *, name: str = "audit", **settings: Any
) -> RunResult:
    """Run the whole workflow, and write `results/<name>/` in the working directory.

    Parameters
    ----------
    data : mne.Epochs, list of mne.Epochs or array_like
        An array holds features as (windows, features), or samples as (windows, channels, samples).
    labels : array_like or str, optional
        One label a window, or the name of a column of the metadata. Without it, Epochs are
        labelled by the names of their events.
    metadata : DataFrame or mapping, optional
        One row a window, with `subject` and any of `session`, `run` (or `recording`), `site`,
        `family`, `stimulus`, `trial`, `onset` and the covariates. Epochs bring their own. With a
        `claim` within a person, one person needs no `subject`.
    name : str
        Names the folder of results, which gets a copy of the data in `input/`.
    **settings
        The keys of a config, those under `dataset` included, and `cores`, which is all by default.
        With `label_type="number"` or `regressors`, the labels are numbers. Samples need
        `sampling_rate`, and take `channel_names`, `unit` (uV unless given) and `tmin`, the time of
        their first sample from the event. `external` may be another cohort's (data, labels,
        metadata) of the same kind, whose subjects alone may stand for its metadata.

    Returns
    -------
    RunResult
        Its `summary` is the content of summary.json, and its `report` the path of report.html.
        As a notebook cell's last line, it shows the report.

    Examples
    --------
    >>> import eegleak, numpy as np
    >>> subjects = np.repeat(range(8), 10)
    >>> X = np.random.default_rng(0).normal(size=(80, 5))
    >>> quickly = {"classifiers": ["logistic"], "analyses": [], "cores": 1}
    >>> result = eegleak.run(X, subjects % 2, {"subject": subjects}, name="demo", **quickly)
    >>> result.summary["data"]["subjects"], result.report.name
    (8, 'report.html')
    """
    if "dataset" in settings:
        raise given.refused("give the keys of dataset directly, as in covariates=['age'].")
    cores, external = settings.pop("cores", None), settings.pop("external", None)
    layout = {key: settings.pop(key) for key in given.LAYOUT_KEYS if key in settings}
    columns = {key: settings.pop(key) for key in given.COLUMN_KEYS if key in settings}
    own = {key: settings.pop(key) for key in sorted(DATASET_KEYS & settings.keys())}
    config = to_jsonable_python({"name": name, **settings}, fallback=_plain)
    # A mistake in the settings should show before the data is written.
    label_type = own.setdefault("label_type", "number" if "regressors" in settings else "class")
    stand_in = {"kind": "recordings", "path": "none", "label_type": label_type}
    cohorts = ["dataset"] if external is None else ["dataset", "external"]
    check_settings(config | dict.fromkeys(cohorts, stand_in), "eegleak.run")

    covariates, is_within = own.get("covariates", []), settings.get("claim") in WITHIN_A_PERSON
    windows = given.windows_of(data, labels, metadata, columns, covariates, is_within, **layout)
    own["covariates"] = windows.covariates
    if "events" not in own:
        check_label_column("eegleak.run", windows.rows["label"], label_type)
    is_in_a_file = external is None or isinstance(external, Mapping)
    other = None if is_in_a_file else given.external_of(external, windows, columns, **layout)
    folder = ResultsFolder(Path("results", name))
    folder.refuse_if_foreign(also=[saving.INPUT])
    config["dataset"] = saving.save(windows, folder) | to_jsonable_python(own, fallback=_plain)
    if other:
        external = saving.save(other, folder, "external") | own | {"covariates": []}
    if external is not None:
        config["external"] = to_jsonable_python(external, fallback=_plain)
    check_settings(config, "eegleak.run")
    file = folder.path / saving.INPUT / "config.yaml"
    folder.write(file, yaml.safe_dump(config, sort_keys=False, allow_unicode=True).encode())
    if note := folder.note():
        print(f"Note: {note}")
    results = run_config(file, cores=cores)
    return RunResult(read_json(results / "summary.json"), results / "report.html")


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise given.refused(
            f"a setting holds a {type(value).__name__}, which a job in another "
            "process cannot receive. Put your code in a file, and name it as file.py:function."
        )
    return value.tolist()

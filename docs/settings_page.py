"""Write config/README.md from the docstrings of the settings: `python docs/settings_page.py`."""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import get_args

import yaml
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from eegleak.config.datasets import Dataset
from eegleak.config.external import Ties
from eegleak.config.models import Model
from eegleak.config.protocols import Protocols
from eegleak.config.schema import Settings
from eegleak.config.script import ScriptSettings
from eegleak.config.section import Section
from eegleak.config.signal import SignalSettings
from eegleak.core.wording import in_words

FILE = Path(__file__).parents[1] / "config/README.md"
PAGE = """\
# Settings

<!-- docs/settings_page.py writes this page from the docstrings in workflow/eegleak/config/. -->

A config with only `name` and `dataset` is complete. Relative paths start at the working directory.
Settings are checked before any job starts. `--config key=value` overrides a file's value.

| File in `config/` | Runs |
| --- | --- |
| `config.yaml` | The default: a simulated cohort |
| `eegmat.yaml` | [The study](../docs/method.md#the-study-reproduced) |
| `eegmat-audit.yaml` | Every analysis on EEGMAT |
| `atlas/` | The data sets of [the atlas](../docs/atlas.md) |

## The run

{run}

## `dataset`

Its `kind` is `simulated`, `eegmat`, `recordings`, `bids` or `table`, and decides which keys it has.
[Audit your own data](../docs/own-data.md) has examples.

{dataset}

## `external`

[An external cohort](../docs/external.md) has the keys of `dataset`, and those below. Without a
`kind`, it is taken to be laid out like `dataset`: it gets every key but `path` from there, and your
`rename_channels` too. With a `kind`, it gets only `label_type` and, if it has events, `epoch`.

{external}

## The signal

These top-level keys do not apply to tables of features. The order is: interpolation, reference,
filter, notch, resampling, windows, baseline, rejection.

{signal}

## `protocols`

The first two always run. Name another to add it.

{protocols}

## `models`

Each of [your own models](../docs/models.md#your-own-estimator) has a name, and under it exactly one
of the first three keys.

{models}

## `script`

Your own pipeline, [run on placebos](../docs/scripts.md#any-language-script-in-a-config). With it,
`classifiers` or `regressors` may be `[]`.

{script}
"""


def page() -> str:
    signal = _rows(SignalSettings)
    return PAGE.format(
        run=_table({key: row for key, row in _rows(Settings).items() if key not in signal}),
        dataset="\n\n".join(_dataset_tables()),
        external=_table(_rows(Ties)),
        signal=_table(signal),
        protocols=_table(_rows(Protocols)),
        models=_table(_rows(Model)),
        script=_table(_rows(ScriptSettings)),
    )


def _dataset_tables() -> Iterable[str]:
    """Kinds that share a key share its row."""
    kinds_of, tables = defaultdict(list), defaultdict(dict)
    for kind in get_args(Dataset):
        (name,) = get_args(kind.model_fields["kind"].annotation)
        for key_and_row in _rows(kind).items():
            kinds_of[key_and_row].append(f"`{name}`")
    for (key, row), kinds in kinds_of.items():
        tables[tuple(kinds)][key] = row
    for kinds, rows in sorted(tables.items(), key=lambda table: -len(table[0])):
        yield f"### For {in_words(kinds)}\n\n{_table(rows)}"


def _table(rows: Mapping[str, str]) -> str:
    return "\n".join(["| Key | Default | Meaning |", "| --- | --- | --- |", *rows.values()])


def _rows(section: type[Section]) -> dict[str, str]:
    rows, docstrings = {}, _docstrings(section)
    for key, schema in section.model_json_schema()["properties"].items():
        if "const" in schema:  # there is nothing to choose
            continue
        if key not in docstrings:
            raise ValueError(f"{section.__name__}.{key} needs a docstring below its field.")
        rows[key] = f"| `{key}` | {_default(section.model_fields[key])} | {docstrings[key]} |"
    return rows


def _docstrings(section: type[Section]) -> dict[str, str]:
    """Pydantic could read these, but it would then do so at the start of every job."""
    found = {}
    for base in reversed([base for base in section.__mro__ if issubclass(base, Section)]):
        for pair in pairwise(ast.parse(inspect.getsource(base)).body[0].body):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(ast.Constant(str(text))):
                    found[key] = " ".join(text.split())
    return found


def _default(field: FieldInfo) -> str:
    """As it would be typed. A section that is off by default shows what naming it would give."""
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value is None:
        sections = [t for t in get_args(field.annotation) if isinstance(t, type(Section))]
        if sections and not any(own.is_required() for own in sections[0].model_fields.values()):
            value = sections[0]()
    value = to_jsonable_python(value, exclude_none=True)
    if value in (None, [], {}):
        return ""
    typed = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=1000)
    return f"`{typed.strip()[1:-1]}`"


if __name__ == "__main__":
    FILE.write_text(page(), encoding="utf-8")

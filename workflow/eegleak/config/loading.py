"""Read configs so that ids stay as typed, and turn mistakes into one plain message."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from eegleak.config.datasets import Dataset
from eegleak.config.external import PLAIN
from eegleak.config.schema import Settings
from eegleak.core.errors import InputError, raise_problems, suggestion

DATASETS = {get_args(kind.model_fields["kind"].annotation)[0]: kind for kind in get_args(Dataset)}
COHORTS = ("dataset", "external")


class Unquoted(str):
    """A YAML scalar whose type is left to the schema: `007` is an id to one key, 7 to another."""


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(
                    problem=f"'{key.value}' is set twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)


def _scalar(_: yaml.SafeLoader, node: yaml.Node) -> str:
    return node.value if getattr(node, "style", None) else Unquoted(node.value)


for _tag in ("str", "int", "float", "bool", "timestamp"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _scalar)


def read_config(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_text(encoding="utf-8-sig"), _Loader)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the config's path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: "
            f"{getattr(error, 'problem', error)}. Correct the YAML: set each key once, indent "
            "with spaces, and put Windows paths and patterns in single quotes."
        ) from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: no settings found. A config needs the keys name and dataset.")
    return content


def load_settings(paths: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Settings:
    """Merge config files and `--config` values, later over earlier, and check the result."""
    merged: dict[str, Any] = {}
    for layer in [*map(read_config, paths), overrides or {}]:
        _merge(merged, layer)
    where = ", ".join([*map(str, paths), *(["--config"] if overrides else [])])
    return check_settings(merged, where)


def check_settings(given: Mapping[str, Any], where: str = "config") -> Settings:
    try:
        settings = Settings.model_validate(_typed(given))
    except ValidationError as error:
        raise_problems([_explain(problem) for problem in error.errors()], where)
    return settings


def _merge(base: dict[str, Any], layer: Mapping[str, Any]) -> None:
    for key, value in layer.items():
        old = base.get(key)
        if key == "bands" or not (isinstance(old, dict) and isinstance(value, Mapping)):
            base[key] = value
        elif key in COHORTS and value.get("kind", old.get("kind")) != old.get("kind"):
            base[key] = dict(value)
        else:
            _merge(old, value)


def _typed(value: Any, trail: tuple[str, ...] = ()) -> Any:
    """Resolve scalars. An estimator's parameters have no schema, so they get YAML's own types."""
    if isinstance(value, Mapping):
        return {str(key): _typed(item, (*trail, key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_typed(item, trail) for item in value]
    if isinstance(value, Unquoted) and trail[0] == "models" and {"params", "tune"} & {*trail[2:3]}:
        # YAML 1.1 takes 1e-3 for text.
        is_exponent = re.fullmatch(r"[+-]?[\d.]+[eE][+-]?\d+", value)
        return float(value) if is_exponent else yaml.safe_load(str(value))
    return str(value) if isinstance(value, Unquoted) else value


def _explain(problem: ErrorDetails) -> str:
    trail, kind, given = problem["loc"], problem["type"], problem["input"]
    if trail and trail[0] in COHORTS:  # the kind comes next, and is no key
        trail = (trail[0], *trail[2:])
    shown = [part for part in trail if isinstance(part, str) and part != "[key]"]
    key = ".".join(shown)
    if kind == "extra_forbidden":
        return f"unknown key '{key}'. {_other_keys(problem['loc'])}"
    if kind == "missing" and isinstance(trail[-1], str):
        return f"'{key}' is missing. Add it."
    if kind == "union_tag_not_found":
        return f"'{key}.kind' is missing. {suggestion('', DATASETS)}"
    if kind == "union_tag_invalid":
        tag = problem["ctx"]["tag"]
        return f"{key}.kind: '{tag}' is unknown. {suggestion(tag, DATASETS)}"
    if kind == "literal_error":
        options = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
        return f"{key}: '{given}' is unknown. {suggestion(str(given), options)}"
    if kind == "value_error":
        message = f"{key + ': ' if key else ''}{problem['ctx']['error']}"
        return message if message[-1] in ".?" else message + "."
    if shown[:1] == ["bands"] and len(shown) == 2:
        return f"{key}: give two frequencies of 0 or more, as in [8, 13]."
    if kind in ("model_type", "model_attributes_type", "dict_type"):
        return f"{key}: must hold keys and values, as in {{key: value}}, not {given!r}."
    expected = problem["msg"].split(", unable")[0].replace("Input should", "must")
    return f"{key}: {expected}, not {'empty' if given is None else repr(given)}."


def _other_keys(trail: Sequence[str | int]) -> str:
    *parents, unknown = map(str, trail)
    section: type[BaseModel] = Settings
    for part in parents:
        if part in DATASETS and section in DATASETS.values():
            section = DATASETS[part]
        elif part in DATASETS and section in PLAIN:
            section = next(own for own, plain in PLAIN.items() if plain is DATASETS[part])
        elif part in section.model_fields:
            section = next(_sections(section.model_fields[part].annotation))
    if not parents and any(unknown in kind.model_fields for kind in DATASETS.values()):
        return "It belongs under dataset: indent it."
    if parents and unknown in Settings.model_fields:
        return "It belongs at the top level: remove its indent."
    return suggestion(unknown, section.model_fields) if section.model_fields else "Remove it."


def _sections(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections(argument)

"""Steps of a model that were fitted before eegleak got it, and stay so in every fold."""

import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from sklearn.base import clone

from eegleak.core.findings import Finding, finding
from eegleak.core.wording import in_words

DEEPEST = 8


def prefitted_steps(name: str, estimator: Any) -> Iterator[Finding]:
    """Each fold fits a clone, which forgets what its steps learned. These steps do not."""
    if steps := sorted(set(_fitted_in(clone(estimator), {}, DEEPEST))):
        yield finding(
            "prefitted_step",
            f"'{name}' holds {in_words(steps)}, fitted beforehand and not anew in each fold. If "
            "that saw any of these people, the score is too high. Put the step into the model "
            "unfitted, unless it was fitted on other people only.",
            classifier=name,
        )


def _fitted_in(part: Any, seen: dict[int, Any], depth: int) -> Iterator[str]:
    if id(part) in seen or not depth or inspect.isclass(part) or inspect.ismodule(part):
        return
    seen[id(part)] = part
    if _is_fitted(part):
        yield type(part).__name__
    else:
        for inner in _held_by(part):
            yield from _fitted_in(inner, seen, depth - 1)


def _is_fitted(part: Any) -> bool:
    """What was learned ends in an underscore. So does the odd setting, which a clone keeps."""
    if not hasattr(type(part), "fit"):
        return False
    learned = {key for key in getattr(part, "__dict__", ()) if re.fullmatch(r"[^_].*_", key)}
    if learned and hasattr(part, "get_params"):
        with suppress(Exception):  # the user's own code can raise anything
            learned -= vars(type(part)(**part.get_params(deep=False))).keys()
    return bool(learned)


def _held_by(part: Any) -> list[Any]:
    if isinstance(part, dict):
        return list(part.values())
    if isinstance(part, list | tuple):
        return list(part)
    if isinstance(part, partial):
        return [part.func, part.args, part.keywords]
    if inspect.ismethod(part):
        return [part.__self__]
    if inspect.isfunction(part):
        used = inspect.getclosurevars(part)
        return [used.nonlocals, used.globals, part.__defaults__]
    return list(getattr(part, "__dict__", {}).values()) if hasattr(type(part), "fit") else []

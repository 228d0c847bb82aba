"""From a model's settings to an unfitted estimator."""

import inspect
import warnings
from typing import Any

from pydantic import BaseModel
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import ParameterGrid
from sklearn.svm import SVC, SVR, NuSVC, NuSVR

from eegleak.config.models import Model
from eegleak.core.errors import InputError, suggestion
from eegleak.files.paths import native_path
from eegleak.files.user_code import callable_in, import_current, load_function
from eegleak.models.seeding import repeatably


class Classifier(BaseModel):
    """`left_out` says why a default model is too large for this cohort, if it is."""

    name: str
    model: Model
    seed: int
    label_type: str = "class"
    left_out: str | None = None


def build(classifier: Classifier) -> Any:
    """Build the estimator and check it as far as can be done without data."""
    try:
        return seeded(_built(classifier), classifier.seed)
    except InputError as error:
        raise InputError(f"models.{classifier.name}: {error}") from None
    except Exception as error:  # the user's own code can raise anything
        maker = classifier.model.factory or classifier.model.estimator
        raise InputError(
            f"models.{classifier.name}: {maker} cannot be built "
            f"({type(error).__name__}: {error}). Correct it or its params."
        ) from error


def check_kind(estimator: Any, label_type: str) -> None:
    given, needed = kind_of(estimator), "regressor" if label_type == "number" else "classifier"
    if given in ("classifier", "regressor") and given != needed:
        other = "set label_type to number" if given == "regressor" else "remove label_type"
        raise InputError(f"{type(estimator).__name__} is a {given}. Name a {needed}, or {other}.")


def seeded(estimator: Any, seed: int) -> Any:
    """A copy in which every random_state that was left open is the run's seed."""
    params = estimator.get_params()
    unset = [k for k, value in params.items() if k.endswith("random_state") and value is None]
    return clone(estimator).set_params(**dict.fromkeys(unset, seed))


def parts_of(estimator: Any) -> list[Any]:
    return [estimator, *estimator.get_params().values()]


def is_kernel_machine(estimator: Any) -> bool:
    return any(isinstance(part, SVC | NuSVC | SVR | NuSVR) for part in parts_of(estimator))


def kind_of(estimator: Any) -> str | None:
    tags = getattr(estimator, "__sklearn_tags__", None)
    return tags().estimator_type if tags else None


def _built(classifier: Classifier) -> Any:
    """Of `params`, those that the maker does not take are set on what it returns."""
    model = classifier.model
    for typed in model.files:
        if not native_path(typed).exists():
            raise InputError(
                f"files: there is no {typed}. A relative path starts at the working directory."
            )
    maker = load_function(model.factory) if model.factory else _imported(str(model.estimator))
    accepted = inspect.signature(maker).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in accepted.values())
    direct = {k: v for k, v in model.params.items() if k in accepted or takes_any}
    estimator = repeatably(classifier.seed, lambda: maker(**direct))
    if not all(hasattr(estimator, method) for method in ("fit", "predict", "get_params")):
        raise InputError(
            f"{model.factory or model.estimator} gives a {type(estimator).__name__}, which "
            "is no scikit-learn estimator. It needs fit, predict and get_params."
        )
    check_kind(estimator, classifier.label_type)
    known = estimator.get_params()
    others = {k: v for k, v in model.params.items() if k not in direct}
    for name in [*others, *model.tune]:
        if name not in known:
            raise InputError(
                f"it has no parameter '{name}'. {suggestion(name, [*known, *accepted])}"
            )
    estimator.set_params(**others)
    for setting in ParameterGrid(model.tune):
        for part in parts_of(clone(estimator).set_params(**setting)):
            _check_parameters(part)
    return estimator


def _check_parameters(part: Any) -> None:
    """scikit-learn checks them as a fit begins, before it notices that there are no data."""
    if isinstance(part, BaseEstimator) and not any(map(_is_foreign, parts_of(part))):
        try:
            with warnings.catch_warnings(action="ignore"):
                clone(part).fit(None, None)
        except Exception as error:
            if type(error).__name__ == "InvalidParameterError":
                raise


def _is_foreign(part: Any) -> bool:
    """Such code might start real work without data."""
    is_code = hasattr(part, "fit") or callable(part)
    return is_code and not str(getattr(part, "__module__", "")).startswith("sklearn.")


def _imported(path: str) -> Any:
    module_name, _, name = path.replace(":", ".").rpartition(".")
    try:
        module = import_current(module_name or name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"there is no module '{error.name}'. Give the estimator's full path, such as "
            "sklearn.svm.SVC, and install its package. For your own file, use factory."
        ) from None
    return callable_in(module, name, module.__name__)

"""Record scikit-learn's cross-validations, and pass over what only explains a model."""

from __future__ import annotations

from types import ModuleType
from typing import TYPE_CHECKING, Any

from eegleak.tracing.estimators import Call, Estimators, metric_of
from eegleak.tracing.events import Test
from eegleak.tracing.labels import as_array, as_labels
from eegleak.tracing.patching import Patches, argument

if TYPE_CHECKING:
    from eegleak.tracing.patching import Function

CROSS_VALIDATIONS = (
    "cross_val_score",
    "cross_validate",
    "cross_val_predict",
    "learning_curve",
    "validation_curve",
    "permutation_test_score",
)
# These predict made-up rows to explain a model, which is no test.
EXPLANATIONS = ("permutation_importance", "partial_dependence")
SHAP_METHODS = ("__init__", "__call__", "shap_values", "shap_interaction_values")


class CrossValidations:
    def __init__(self, estimators: Estimators) -> None:
        self.estimators, self.recorder, self.scores = (
            estimators,
            estimators.recorder,
            estimators.scores,
        )

    def install(self, patches: Patches) -> None:
        patches.functions("sklearn.model_selection", dict.fromkeys(CROSS_VALIDATIONS, self._folds))
        patches.functions("sklearn.inspection", dict.fromkeys(EXPLANATIONS, self._explanation))

        def patch(shap: ModuleType) -> None:
            for name, kind in vars(shap).items():
                if name.endswith("Explainer") and isinstance(kind, type):
                    patches.methods(kind, dict.fromkeys(SHAP_METHODS, self._explanation))

        patches.once_imported("shap", patch)

    def _explanation(self, function: Function, args: Any, kwargs: Any) -> Any:
        with self.recorder.inside():
            return function(*args, **kwargs)

    def _folds(self, function: Function, args: Any, kwargs: Any) -> Any:
        if self.recorder.is_inside:
            return function(*args, **kwargs)
        if self.scores.wants_predictions and "n_jobs" in kwargs:
            kwargs = {**kwargs, "n_jobs": None}
        estimator = argument(args, kwargs, 0, "estimator")
        data, labels = argument(args, kwargs, 1, "X"), argument(args, kwargs, 2, "y")
        call = self.estimators.begin(data, labels)
        result = self.estimators.run(call, function, args, kwargs)
        with self.recorder.guarded():
            if call.trace is None or not call.folds:
                self.recorder.lost.append((call.place, "watch could not read these rows or folds"))
                return result
            tests = self.estimators.folds(estimator, call)
            self.scores.labels.note(call.trace.ids, call.labels)
            if function.__name__ in CROSS_VALIDATIONS[:3]:
                self._predictions(tests, call, result if "predict" in function.__name__ else None)
            scoring = kwargs.get("scoring")
            columns = {"test_score": result} if function.__name__ == "cross_val_score" else result
            for key, values in columns.items() if isinstance(columns, dict) else ():
                if key.startswith("test_"):
                    name = key[len("test_") :]
                    own = scoring if name == "score" else name
                    own = scoring.get(name) if isinstance(scoring, dict) else own
                    self.estimators.fold_scores(
                        tests, call, metric_of(own, estimator, call), values
                    )
                elif key == "estimator":
                    for fitted, test in zip(values, tests):
                        self.recorder.fits.put(fitted, test.fit)
        return result

    def _predictions(self, tests: list[Test], call: Call, returned: Any) -> None:
        assert call.trace
        labels, whole = as_labels(call.labels), as_array(returned)
        # What was predicted in workers is out of sight, unless it is returned.
        seen = call.outputs[1:] if len(call.outputs) == len(tests) + 1 else [[]] * len(tests)
        for test, (_, rows), outputs in zip(tests, call.folds, seen):
            for output in outputs[:1] if whole is None else [whole[rows]]:
                true = None if labels is None else labels[rows]
                self.scores.tested(test, call.trace.ids[rows], output, true)

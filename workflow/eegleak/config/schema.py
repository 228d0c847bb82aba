"""Every setting, with its type and default.

No job that fits or preprocesses imports this file, so a new setting reruns none of them.
"""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, PrivateAttr, model_validator

from eegleak.claims import CLAIMS
from eegleak.config.analyses import CHOICES, DEFAULTS
from eegleak.config.built_in_models import BUILT_IN_FOR, BuiltIn
from eegleak.config.datasets import Dataset, Keep
from eegleak.config.external import External, with_defaults
from eegleak.config.models import Model
from eegleak.config.protocols import Protocols
from eegleak.config.script import ScriptSettings
from eegleak.config.section import EachOnce, Names, OneOrMore, Section, Text
from eegleak.config.signal import SignalSettings, Window
from eegleak.core.errors import suggestion
from eegleak.core.limits import MOST_WINDOWS

SAFE_NAME = re.compile(r"\w[\w.+-]{0,99}")

if TYPE_CHECKING:
    AnalysisName = str
else:
    AnalysisName = Literal[CHOICES]


class Validation(Section):
    cohorts: Annotated[int, Field(ge=10, le=100_000)] = 1000
    cases: re.Pattern[str] = re.compile("")
    eegmat: Text | None = None
    adhd: Text | None = None
    dementia: Text | None = None


class Settings(SignalSettings):
    name: str
    """Results go to `results/<name>/`."""
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 42
    """Every random choice derives from it."""
    dataset: Annotated[Dataset, Field(discriminator="kind")]
    """[The data](#dataset), by `kind`."""
    external: Annotated[External, Field(discriminator="kind")] | None = None
    """[Another cohort](#external), which is only tested on."""
    claim: Literal["new_people", "new_sites", "external", "next_session", "same_session"] | None = (
        None
    )
    """[Which score leads the report](../docs/claims.md): `new_people`, `new_sites`, `external`,
    `next_session` or `same_session`. By default it is `external` if there is such a cohort, else
    `new_people`, and with one person the first of the last two that the data allows."""
    keep: Keep = Field(default_factory=Keep)
    """The `subjects` and `classes` to use, each a list. By default all are used."""
    protocols: Protocols = Field(default_factory=Protocols)
    """[The fixed sets of splits](#protocols)."""
    models: dict[str, Model] = {}
    """[Your own models](#models), by name."""
    classifiers: Annotated[Names, EachOnce] = ["logistic", "svm", "forest"]
    """Also `boosting`, `riemann`, `cnn`, and names from `models`. If you leave this key out, a
    default model that is [too large](../docs/performance.md#limits) is left out with its reason."""
    regressors: Annotated[Names | None, EachOnce] = None
    """In place of `classifiers`, with `label_type: number`. The default is `[ridge, svm, forest]`.
    Also `boosting`, and names from `models`."""
    save_models: bool = False
    """Also fit each model on everyone, and [keep it](../docs/predict.md) in `models/`."""
    positive: Text | None = None
    """With two classes, the one that sensitivity, F1 and the ROC curve are about. By default
    eegleak chooses, and the report names it."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """For `cnn`. Or `cpu`, or `cuda`. A job that takes a GPU declares the resource `gpu`. On a
    cluster, set `cuda` to get one."""
    network_threads: Annotated[int, Field(ge=1, le=1024)] = 1
    """Threads for each fit of a [slow model](../docs/models.md#slow-models) on raw windows."""
    analyses: Annotated[list[AnalysisName], OneOrMore] = DEFAULTS
    """[The analyses](../docs/analyses.md) to run. Also `identity_map`, `erasure`, `calibration` and
    `subject_curve`. Each brings those that it needs, and `[]` is quickest."""
    permutations: Annotated[int, Field(ge=1, le=100_000)] = 200
    """How often `nulls` shuffles the labels."""
    repeats: Annotated[int, Field(ge=1, le=100)] | None = None
    """Draws of the folds for `verdict` and `ladder`. The default is 10, or 2 for a slow model."""
    time_gap: Annotated[int, Field(ge=0, le=MOST_WINDOWS)] | None = None
    """Windows between blocks of time. The default is 4 for tables. For recordings it is at least
    the filter's length."""
    refit_anyway: Names = []
    """Models to run through analyses that are [too slow for
    them](../docs/models.md#slow-models)."""
    script: ScriptSettings | None = None
    """[Your own pipeline](#script), to run on placebos."""
    validation: Validation = Field(default_factory=Validation)
    """For [the target `validate`](../docs/validation.md). `cases` is a regular expression that
    chooses cases by name. `eegmat`, `adhd` and `dementia` name result folders of runs on that
    data."""
    _names_models: bool = PrivateAttr(False)

    @property
    def names_models(self) -> bool:
        """Whether the user chose the models, or has the default ones."""
        return self._names_models

    @property
    def models_key(self) -> str:
        return "regressors" if self.dataset.label_type == "number" else "classifiers"

    @property
    def built_in(self) -> dict[str, BuiltIn]:
        return BUILT_IN_FOR[self.dataset.label_type]

    @model_validator(mode="before")
    @classmethod
    def _external_is_like_dataset(cls, given: object) -> object:
        return with_defaults(given) if isinstance(given, Mapping) else given

    @model_validator(mode="after")
    def _regressors_stand_for_classifiers(self) -> Self:
        """From here on, `classifiers` names the models of either kind."""
        self._names_models = "classifiers" in self.model_fields_set or self.regressors is not None
        if self.dataset.label_type == "class":
            if self.regressors is not None:
                raise ValueError("regressors: these need dataset.label_type: number. Set it")
            return self
        if "classifiers" in self.model_fields_set and self.classifiers not in ([], self.regressors):
            raise ValueError("classifiers: a numeric label takes regressors. Rename the key")
        for key, value in (("positive", self.positive), ("keep.classes", self.keep.classes)):
            if value:
                raise ValueError(f"{key}: a numeric label has no classes. Remove it")
        if self.regressors is None:
            self.regressors = list(self.built_in)[: len(self.classifiers)]
        self.classifiers = self.regressors
        return self

    @model_validator(mode="after")
    def _only_a_claim_makes_a_table_one_persons(self) -> Self:
        self.dataset.may_be_one_person(self.claim in ("same_session", "next_session"))
        return self

    @model_validator(mode="after")
    def _names_are_known_and_safe(self) -> Self:
        for key, name in [("name", self.name), *(("models", name) for name in self.models)]:
            if not SAFE_NAME.fullmatch(name):
                raise ValueError(
                    f"{key}: '{name}' becomes part of a path, so use only letters, digits, "
                    "'_', '-' and '.', and start with a letter or digit"
                )
        for name in self.models:
            if name.lower() in self.built_in:
                raise ValueError(f"models: '{name}' is built in. Give your model another name")
            if same := [n for n in self.models if n != name and n.casefold() == name.casefold()]:
                raise ValueError(
                    f"models: '{name}' and '{same[0]}' differ only in case, so they would share "
                    "their files on macOS and Windows. Rename one"
                )
        if not self.classifiers and not self.script:
            raise ValueError("classifiers: the list is empty. Name at least 1, or add a script")
        known = [*self.built_in, *self.models]
        for key in (self.models_key, "refit_anyway"):
            for name in getattr(self, key):
                if name not in known:
                    raise ValueError(f"{key}: '{name}' is unknown. {suggestion(name, known)}")
        return self

    @model_validator(mode="after")
    def _script_metric_fits_the_label(self) -> Self:
        is_number = self.dataset.label_type == "number"
        if self.script and is_number and "metric" not in self.script.model_fields_set:
            self.script.metric = "r2"
        if self.script and is_number != (self.script.metric == "r2"):
            raise ValueError(
                "script.metric: r2 is the metric of dataset.label_type: number, and the others are "
                "for classes. Change one of the two"
            )
        return self

    @model_validator(mode="after")
    def _models_fit_the_data(self) -> Self:
        for name in self.classifiers:
            model = self.models.get(name)
            needs_signal = (model or self.built_in[name]).input != "features"
            if needs_signal and not self.dataset.has_signal:
                raise ValueError(f"classifiers: '{name}' needs recordings, which a table lacks")
            for protocol in (model and model.predictions) or {}:
                # A stimulus adds its protocol, which only the data can tell.
                if protocol not in [*self.protocols.chosen(), "stimulus_held_out"]:
                    raise ValueError(
                        f"models.{name}.predictions: add '{protocol}' to protocols, "
                        "or remove its file"
                    )
        return self

    @model_validator(mode="after")
    def _claim_can_be_made(self) -> Self:
        if self.claim == "external" and not self.external:
            raise ValueError(
                "claim: external needs a second cohort. Add the key external, as in "
                "external: {path: other.csv}, or choose another claim"
            )
        if self.claim or self.external:
            if not self.classifiers:
                key = "claim" if self.claim else "external"
                raise ValueError(
                    f"{key}: this needs a model. Name one in classifiers, or remove it"
                )
            self.analyses = list(dict.fromkeys([*self.analyses, "verdict"]))
        self.dataset.may_be_one_person(bool(self.claim and CLAIMS[self.claim].is_within_person))
        return self

    @model_validator(mode="after")
    def _external_fits_dataset(self) -> Self:
        if not (external := self.external):
            return self
        if external.label_type != self.dataset.label_type:
            raise ValueError(
                f"external.label_type: the models predict a {self.dataset.label_type}, and this "
                f"cohort has a {external.label_type}. Give both cohorts the same kind of label"
            )
        if external.label_type == "number" and (external.rename_classes or external.keep.classes):
            raise ValueError(
                "external: a numeric label has no classes. Remove rename_classes and keep.classes"
            )
        if external.has_signal and not self.dataset.has_signal:
            raise ValueError(
                "external: these are recordings, and eegleak cannot know how the features of "
                "dataset were computed. Give a table with the same features"
            )
        for name in [] if external.has_signal else self.classifiers:
            if (self.models.get(name) or self.built_in[name]).input != "features":
                raise ValueError(
                    f"external: '{name}' needs recordings, which a table lacks. Give recordings, "
                    "or remove that model"
                )
        if external.bad_channels == "common":
            raise ValueError(
                "external.bad_channels: the models need every channel, so common is no choice. "
                "Choose error, interpolate or skip_file"
            )
        if not external.has_signal and (external.rename_channels or external.bad_channels):
            raise ValueError(
                "external: a table of features has no channels. Remove rename_channels and "
                "bad_channels"
            )
        return self

    @model_validator(mode="after")
    def _signal_settings_need_a_signal(self) -> Self:
        usual = SignalSettings(window=self.window and Window())
        changed = [key for key, default in usual if getattr(self, key) != default]
        if changed and not self.dataset.has_signal:
            raise ValueError(
                f"{', '.join(changed)}: applies to recordings, not to a table of features. "
                "Remove it; dataset.ignore leaves columns out"
            )
        return self

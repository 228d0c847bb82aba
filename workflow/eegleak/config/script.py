"""The settings under `script`: the user's own pipeline, which is run on placebos."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, field_validator

from eegleak.config.section import Names, Section, Text, groups_in

Metric = Literal["accuracy", "balanced_accuracy", "roc_auc", "r2"]


class ScriptSettings(Section):
    command: Text
    score: Text | None = None
    metric: Metric = "accuracy"
    placebos: Annotated[int, Field(ge=2, le=9999)] = 19
    timeout: PositiveFloat | None = None
    reads: Names = []

    @field_validator("command")
    @classmethod
    def _takes_the_data(cls, command: str) -> str:
        if "{data}" not in command:
            raise ValueError(
                "has no {data}, so the script would never read a placebo. Put {data} where the "
                "script takes the path of its data"
            )
        return command

    @field_validator("score")
    @classmethod
    def _is_a_pattern(cls, pattern: str | None) -> str | None:
        if pattern and groups_in(pattern) != 1:
            raise ValueError("needs one group in parentheses, as in 'accuracy: ([0-9.]+)'")
        return pattern

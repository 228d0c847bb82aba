"""The settings under `script`: the user's own pipeline, which is run on placebos."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, field_validator

from eegleak.config.section import Names, Section, Text, groups_in

Metric = Literal["accuracy", "balanced_accuracy", "roc_auc", "r2"]


class ScriptSettings(Section):
    command: Text
    """A shell command. `{data}` becomes the path of the copy of `dataset.path`."""
    score: Text | None = None
    """A regular expression with one group. Its last match in the output is the score. For a Python
    script, leave it out to take the last test score that it computes."""
    metric: Metric = "accuracy"
    """What that score is. Or `balanced_accuracy` or `roc_auc`. For a numeric label it is `r2`."""
    placebos: Annotated[int, Field(ge=2, le=9999)] = 19
    """How many."""
    timeout: PositiveFloat | None = None
    """Seconds that a run may take. Without it, the real run has four hours, and a placebo 20 times
    as long as the real run took, or at least a minute."""
    reads: Names = []
    """Files or folders that a language other than Python reads, and that the command does not name.
    An edit to one reruns it."""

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

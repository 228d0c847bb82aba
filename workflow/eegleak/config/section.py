"""What every part of the settings is built from."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str | int | float) else value


def _each_once(names: list[str] | None) -> list[str] | None:
    if names and (twice := [name for name in names if names.count(name) > 1]):
        raise ValueError(f"'{twice[0]}' is listed twice. Remove one")
    return names


def groups_in(pattern: str) -> int:
    try:
        return re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"is no regular expression: {error}") from None


OneOrMore = BeforeValidator(_as_list)
EachOnce = AfterValidator(_each_once)
Text = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Text], OneOrMore]
SomeNames = Annotated[list[Text], Field(min_length=1), OneOrMore]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

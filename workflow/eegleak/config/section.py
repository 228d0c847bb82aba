"""What every part of the settings is built from."""

from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
)

Text = Annotated[str, Field(min_length=1)]


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


OneOrMore = BeforeValidator(_as_list)
Names = Annotated[list[Text], OneOrMore]
SomeNames = Annotated[list[Text], Field(min_length=1), OneOrMore]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

"""The base of every typed result."""

from typing import Any

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer


class Record(BaseModel):
    """An object in summary.json.

    A field without a default is always written, as null where the data cannot give it. One with a
    default is written only once it is given. A field that a later version adds needs a default, so
    that older summaries stay valid. Unknown keys are kept, so that newer ones do too.
    """

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    def __getitem__(self, key: str) -> Any:
        """A record reads like its JSON."""
        try:
            return getattr(self, key)
        except AttributeError:
            raise KeyError(key) from None

    def get(self, key: str, default: Any = None) -> Any:
        return getattr(self, key, default)

    @model_serializer(mode="wrap")
    def _only_what_was_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        unset = {
            name
            for name, field in type(self).model_fields.items()
            if name not in self.model_fields_set and getattr(self, name) == field.default
        }
        return {key: value for key, value in dump(self).items() if key not in unset}

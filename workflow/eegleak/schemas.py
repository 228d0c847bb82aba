"""The JSON Schemas of the config and the summary. `python -m eegleak.schemas` writes them anew."""

from pathlib import Path
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from eegleak.analyses.summary import Summary
from eegleak.config.protocols import Protocols
from eegleak.config.schema import Settings
from eegleak.config.section import OneOrMore
from eegleak.files.writing import write_json

FOLDER = Path(__file__).parents[1] / "schemas"


class _Plain(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class _AsTyped(_Plain):
    """A config as people write it: one value may stand for a list, and an id may be a number."""

    def function_before_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().function_before_schema(schema)
        if schema["function"]["function"] is OneOrMore.func:
            return {"anyOf": [described, described["items"]]}
        return described

    def str_schema(self, schema: Any) -> JsonSchemaValue:
        return super().str_schema(schema) | {"type": ["string", "number"]}

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_schema(schema)
        if schema["cls"] is Protocols:  # a bare key takes the defaults
            described["properties"] = {
                name: own if "anyOf" in own else {"anyOf": [own, {"type": "null"}]}
                for name, own in described["properties"].items()
            }
        return described


def schemas() -> dict[str, JsonSchemaValue]:
    """Each schema by its file's name."""
    dialect = {"$schema": GenerateJsonSchema.schema_dialect}
    return {
        "config.schema.json": dialect | Settings.model_json_schema(schema_generator=_AsTyped),
        "summary.schema.json": dialect | Summary.model_json_schema(schema_generator=_Plain),
    }


if __name__ == "__main__":
    for name, schema in schemas().items():
        write_json(FOLDER / name, schema)

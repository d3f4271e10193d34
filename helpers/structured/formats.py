"""Schemas in the form that a strict request needs."""

import json
from typing import Any

import openai
import pydantic

from helpers.errors import InputError
from helpers.model import schemas
from helpers.model.rules import Json


def _require(schema: Any, found: list[schemas.Problem], verdict: str) -> Json:
    if found:
        raise InputError(f"{verdict} {' '.join(map(str, found[:3]))}")
    return schema


def require_usable(schema: Any) -> Json:
    return _require(schema, schemas.problems(schema), "This schema cannot be used.")


def require_strict(schema: Any) -> Json:
    return _require(schema, schemas.strict_problems(schema), "Strict mode would refuse this schema.")


def make_strict(schema: Json) -> Json:
    """A copy with every object closed and every property required. One that was optional may now be null."""
    # Copied through JSON, since `deepcopy` would keep a part that is used in two places as one.
    strict = json.loads(json.dumps(require_usable(schema)))
    for node in [node for _, node in schemas.walk(strict) if "properties" in node]:
        properties, required = node["properties"], node.get("required", [])
        for name in properties.keys() - required:
            properties[name] = _or_null(properties[name])
        node["required"] = list(dict.fromkeys([*properties, *required]))
        if not isinstance(node.get("additionalProperties"), dict):
            node["additionalProperties"] = False
    return require_strict(strict)


def _or_null(node: Any) -> Any:
    null = {"type": "null"}
    if not isinstance(node, dict) or ("type" not in node and null in node.get("anyOf", [])):
        return node
    if "type" not in node or node.keys() & {"enum", "const", "anyOf", "$ref"}:
        return {"anyOf": [node, null]}
    kinds = [node["type"]] if isinstance(node["type"], str) else node["type"]
    if "null" not in kinds:
        node["type"] = [*kinds, "null"]
    return node


def schema_format(shape: Json | type[pydantic.BaseModel], name: str | None = None) -> Json:
    """The strict `response_format` for a schema or a Pydantic class. For a class, it is what `parse` sends."""
    schema: Any = shape
    if isinstance(shape, type) and issubclass(shape, pydantic.BaseModel):
        schema, name = openai.pydantic_function_tool(shape)["function"]["parameters"], name or shape.__name__
    described = {"name": name or "reply", "strict": True, "schema": require_strict(schema)}
    return {"type": "json_schema", "json_schema": described}

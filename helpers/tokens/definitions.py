"""Tool definitions as OpenAI's models appear to read them: as TypeScript types in a system message.

OpenAI does not publish this. The layout is the one that its reported token counts agree with.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

_SIMPLE = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def as_typescript(tools: Sequence[Mapping[str, Any]]) -> str:
    return (
        "namespace functions {\n\n"
        + "".join(_function(tool["function"]) for tool in tools)
        + "} // namespace functions"
    )


def _function(function: Mapping[str, Any]) -> str:
    schema = function.get("parameters") or {}
    argument = f"_: {_type(schema, dict(schema.get('$defs', {})))}" if schema.get("properties") else ""
    return f"{_comment(function)}type {function['name']} = ({argument}) => any;\n\n"


def _comment(described: Any) -> str:
    text = described.get("description") if isinstance(described, Mapping) else ""
    return f"// {text}\n" if text else ""


def _type(schema: Any, unspelled: dict[str, Any]) -> str:
    """`unspelled` holds the shared definitions. Each is spelled out once, so a recursive one ends."""
    if not isinstance(schema, Mapping):
        return "any"
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return _type(unspelled.pop(name), unspelled) if name in unspelled else name
    if "enum" in schema or "const" in schema:
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in schema.get("enum", [schema.get("const")]))
    kind = schema.get("type")
    options = [{**schema, "type": one} for one in kind] if isinstance(kind, list) else []
    if options := options or schema.get("anyOf") or schema.get("oneOf") or []:
        return " | ".join(_type(option, unspelled) for option in options)
    if kind == "array":
        return f"{_type(schema.get('items'), unspelled)}[]"
    if properties := schema.get("properties"):
        return "{\n" + "".join(_property(name, schema, unspelled) for name in properties) + "}"
    return "object" if kind == "object" else _SIMPLE.get(str(kind), "any")


def _property(name: str, parent: Mapping[str, Any], unspelled: dict[str, Any]) -> str:
    schema = parent["properties"][name]
    optional = "" if name in parent.get("required", ()) else "?"
    default = schema.get("default") if isinstance(schema, Mapping) else None
    remark = "" if default is None else f" // default: {default}"
    return f"{_comment(schema)}{name}{optional}: {_type(schema, unspelled)},{remark}\n"

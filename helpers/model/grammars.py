"""The grammars that hold the engine to JSON, to a schema or to a list of tool calls.

The engine compiles them with llguidance, and writes freely if that fails. So each is compiled here first.
"""

import copy
import json
from functools import lru_cache

from helpers.model import catalog, schemas
from helpers.model.rules import Json

MAX_CALLS = 16  # in one reply
CALLS_OPEN, CALLS_CLOSE = "<tool_call>[", "]</tool_call>"
ANY_OBJECT = {"type": "object"}
NO_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": False}

_LEAST = ("minItems", "minProperties", "minLength")
_COUNTED = ("minItems", "maxItems", "minProperties", "maxProperties")
_MAX_COUNTED = 10_000  # the engine writes a rule for each counted item, until its memory runs out
_HEADER = "%llguidance {}\n"
# One line is quicker to write, and leaves no way to fill a reply with spaces.
_ONE_LINE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
# Denied the new line that it wants after "{", a model that may choose its keys writes an empty one.
_INDENTED = {"whitespace_flexible": True}


def _json(schema: Json, spacing: Json = _ONE_LINE) -> str:
    return "%json " + json.dumps(_within_reach(schema) | {"x-guidance": spacing})


def _within_reach(schema: Json) -> Json:
    """The schema without the limits on a count that no reply is long enough to pass."""
    schema = copy.deepcopy(schema)
    for _, node in schemas.walk(schema):
        for keyword in ("maxItems", "maxProperties"):
            if node.get(keyword, 0) >= catalog.CONTEXT_WINDOW:
                del node[keyword]
    return schema


@lru_cache(maxsize=256)
def _compile_error(grammar: str) -> str:
    from llguidance import LLMatcher

    return LLMatcher.validate_grammar(grammar)


def why_unenforceable(schema: Json) -> str:
    """The reason why the engine cannot hold a reply to `schema`, or "" if it can."""
    nodes = [node for _, node in schemas.walk(_within_reach(schema))]
    if any(node.get(keyword, 0) > catalog.CONTEXT_WINDOW for node in nodes for keyword in _LEAST):
        return f"a minimum size is over {catalog.CONTEXT_WINDOW}, more than one reply can hold."
    if sum(node.get(keyword, 0) for node in nodes for keyword in _COUNTED) > _MAX_COUNTED:
        return f"its minItems and maxItems add up to more than {_MAX_COUNTED:,}."
    error = _compile_error(f"{_HEADER}start: {_json(schema)}")
    return " ".join(error.partition("\n   1 |")[0].split())[:300]


def _enforced(schema: Json, strict: bool) -> Json:
    """Out of strict mode: the schema without unlisted keys if the engine can follow that, or else any object."""
    if strict:
        return schema
    closed = copy.deepcopy(schema)
    nodes = [node for _, node in schemas.walk(closed)]
    if not any("allOf" in node for node in nodes):
        for node in nodes:
            if node.get("properties") or (node is closed and "properties" in node):
                node.setdefault("additionalProperties", False)
    return next(
        option for option in (closed | ANY_OBJECT, schema | ANY_OBJECT, ANY_OBJECT) if not why_unenforceable(option)
    )


def for_format(response_format: Json) -> str:
    described = response_format.get("json_schema") or {}
    schema = _enforced(described.get("schema") or ANY_OBJECT, bool(described.get("strict")))
    objects = [node for _, node in schemas.walk(schema) if "object" in node.get("type", ())]
    free_keys = any(node.get("additionalProperties") is not False for node in objects)
    return f"{_HEADER}start: {_json(schema, _INDENTED if free_keys else _ONE_LINE)}"


def for_calls(functions: list[Json], at_most: int, may_be_empty: bool) -> str:
    """`<tool_call>[{"name": ..., "arguments": {...}}, ...]</tool_call>`, as the model was trained to write it."""
    more = f' (", " call){{0,{at_most - 1}}}' if at_most > 1 else ""
    # With no choice left, the engine would write "}}" as one token, after which the model never adds a call.
    closing = '" "? "}"' if at_most > 1 else '"}"'
    lines = [
        f"start: {json.dumps(CALLS_OPEN)} calls{'?' * may_be_empty} {json.dumps(CALLS_CLOSE)}",
        f"calls: call{more}",
        "call: " + " | ".join(f"call_{index}" for index in range(len(functions))),
    ]
    for index, function in enumerate(functions):
        opening = json.dumps(f'{{"name": "{function["name"]}", "arguments": ')
        schema = _enforced(function.get("parameters") or NO_ARGUMENTS, bool(function.get("strict")))
        lines += [f"call_{index}: {opening} arguments_{index} {closing}", f"arguments_{index}: {_json(schema)}"]
    return _HEADER + "\n".join(lines)

"""JSON Schemas from learners: which are safe to use, which pass strict mode, and what breaks one.

Every function returns a list of `Problem`s, which is empty when all is well.
"""

import json
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote

import regex

from helpers.model.rules import Json

# The first four limits are OpenAI's.
MAX_LEVELS = 10
MAX_PROPERTIES = 5_000
MAX_ENUM_VALUES = 1_000
_LONG_ENUM, _LONG_ENUM_TEXT = 250, 15_000
MAX_CHARACTERS = 120_000
MAX_JSON_DEPTH = 64
# How deep following every different `$ref` once could lead. A few thousand overflow the grammar compiler's stack.
MAX_REFERENCE_DEPTH = 400
VALIDATION_SECONDS = 2
_deadline: ContextVar[float] = ContextVar("deadline")

_MAPS_OF_SCHEMAS = ("properties", "$defs", "definitions", "patternProperties", "dependentSchemas")
_LISTS_OF_SCHEMAS = ("anyOf", "oneOf", "allOf", "prefixItems")
_SINGLE_SCHEMAS = (
    *("items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"),
    *("unevaluatedItems", "unevaluatedProperties"),
)
_NOT_STRICT = (
    *("oneOf", "allOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas", "patternProperties"),
    *("propertyNames", "minProperties", "maxProperties", "unevaluatedProperties", "unevaluatedItems"),
    *("uniqueItems", "contains", "minContains", "maxContains"),
)
_STRICT_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_BOUNDS = (("minItems", "maxItems"), ("minLength", "maxLength"), ("minimum", "maximum"))

Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Problem:
    path: Path
    message: str

    @property
    def where(self) -> str:
        """The path as `properties.address` or `items[2].name`."""
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in self.path)
        return steps.removeprefix(".") or "the top level"

    def __str__(self) -> str:
        return f"At {self.where}: {self.message}"


def walk(schema: Any, path: Path = ()) -> Iterator[tuple[Path, Json]]:
    """The schema and every schema inside it, without following `$ref`."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    for keyword, value in schema.items():
        if keyword in _MAPS_OF_SCHEMAS:
            for name, inner in value.items():
                yield from walk(inner, (*path, keyword, name))
        elif keyword in _LISTS_OF_SCHEMAS:
            for index, inner in enumerate(value):
                yield from walk(inner, (*path, keyword, index))
        elif keyword in _SINGLE_SCHEMAS:
            yield from walk(value, (*path, keyword))


def too_deep(value: Any) -> bool:
    """Whether lists and objects nest so deeply that recursing into them is unsafe."""
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        containers = {id(item): item for item in level if isinstance(item, (dict, list, tuple))}.values()
        level = [inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)]
        if not level:
            return False
    return True


def problems(schema: Any) -> list[Problem]:
    """Why `schema` cannot be used at all, in strict mode or out of it."""
    if not isinstance(schema, dict):
        return [Problem((), 'a schema must be an object, such as {"type": "object", "properties": {}}.')]
    if too_deep(schema):
        return [Problem((), f"the schema is nested too deeply. At most {MAX_LEVELS} levels are allowed.")]
    try:
        text = json.dumps(schema, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError) as error:
        return [Problem((), f"a schema must be plain JSON. {error}.")]
    if len(text) > MAX_CHARACTERS:
        return [Problem((), f"the schema has {len(text):,} characters, but may have at most {MAX_CHARACTERS:,}.")]
    return list(_problems_in_json(text))


@lru_cache(maxsize=256)  # checking takes milliseconds, and the same tools come with every request
def _problems_in_json(schema_text: str) -> list[Problem]:
    from helpers.model.validator import jsonschema

    schema = json.loads(schema_text)
    try:
        jsonschema.Draft202012Validator.check_schema(schema, format_checker=jsonschema.FormatChecker(formats=()))
    except jsonschema.SchemaError as error:
        return [Problem(tuple(error.absolute_path), f"this is not valid JSON Schema: {error.message:.200}.")]
    nodes = dict(walk(schema))
    targets = {_pointer(path): node for path, node in nodes.items()}
    found = [Problem(path, text) for path, node in nodes.items() for text in _faults(path, node, targets)]
    for keyword, limit in (("properties", MAX_PROPERTIES), ("enum", MAX_ENUM_VALUES)):
        if (total := sum(len(node.get(keyword, ())) for node in nodes.values())) > limit:
            found.append(Problem((), f"'{keyword}' has {total:,} entries in all, but may have at most {limit:,}."))
    deepest = {node["$ref"]: len(path) for path in sorted(nodes, key=len) if "$ref" in (node := nodes[path])}
    if sum(deepest.values()) > MAX_REFERENCE_DEPTH:
        found.append(Problem((), f"'$ref' points to {len(deepest):,} definitions, which is too many. Use fewer."))
    return found or _endless(schema, targets)


def _pointer(path: Path) -> str:
    return "#" + "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def _types(node: Json) -> list[str]:
    kind = node.get("type", [])
    return [kind] if isinstance(kind, str) else kind


def _level(path: Path) -> int:
    """How many objects and arrays `path` leads into. A property that is called "items" counts once."""
    level, steps = 0, iter(path)
    for keyword in steps:
        level += keyword in ("properties", "items")
        if keyword not in _SINGLE_SCHEMAS:
            next(steps)  # a name or a position
    return level


def _faults(path: Path, node: Json, targets: dict[str, Json]) -> Iterator[str]:
    if _level(path) == MAX_LEVELS and ("properties" in node or "items" in node):
        yield f"the schema is nested too deeply. At most {MAX_LEVELS} levels are allowed."
    if "$ref" in node and unquote(node["$ref"]) not in targets:
        yield f"'$ref' is {node['$ref']!r:.80}, but must point inside this schema, as '#/$defs/Name' does."
    for keyword in ("$dynamicRef", "x-guidance", *(("$id", "$schema") if path else ())):
        if keyword in node:
            yield f"'{keyword}' is not supported here. Remove it."
    for low, high in _BOUNDS:
        if low in node and high in node and node[low] > node[high]:
            yield f"'{low}' is {node[low]} and '{high}' is {node[high]}, so no value can fit."
    if node.get("enum") == []:
        yield "'enum' is empty, so no value can fit."
    for pattern in (node.get("pattern", ""), *node.get("patternProperties", ())):
        yield from _pattern_faults(pattern)


def _pattern_faults(pattern: str) -> Iterator[str]:
    # Counted repeats are written out when a pattern is compiled, and nested ones multiply.
    if len(pattern) > 1_000 or _written_out(pattern) > 100_000:
        yield f"the pattern {pattern!r:.60} is too large. Shorten it, or lower its repeat counts."
        return
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        yield f"the pattern {pattern!r:.60} is no regular expression: {error}."


def _written_out(pattern: str) -> int:
    """Roughly how many items `pattern` has once its counted repeats are written out."""
    groups: list[list[int]] = [[]]
    for token in regex.finditer(r"\\.|\[(?:\\.|[^\]\\])*\]|\{(\d+),?\d*\}|.", pattern, regex.DOTALL):
        if token[0] == "(":
            groups.append([])
        elif token[0] == ")" and len(groups) > 1:
            inner = sum(groups.pop())
            groups[-1].append(inner)
        elif token[1] and groups[-1]:
            groups[-1][-1] *= max(int(token[1]), 1)
        else:
            groups[-1].append(1)
    return sum(map(sum, groups))


def _endless(schema: Json, targets: dict[str, Json]) -> list[Problem]:
    """Find a schema that needs a copy of itself, so that no value could ever end."""
    ending: set[int] = set()

    def ends(node: Any) -> bool:
        if not isinstance(node, dict):
            return True
        needed = list(node.get("allOf", []))
        if _types(node) == ["object"]:
            needed += [node.get("properties", {}).get(name) for name in node.get("required", [])]
        if _types(node) == ["array"] and node.get("minItems"):
            needed.append(node.get("items"))
        reference = "$ref" not in node or id(targets[unquote(node["$ref"])]) in ending
        choices = all(any(map(ends, node[keyword])) for keyword in ("anyOf", "oneOf") if keyword in node)
        return reference and choices and all(map(ends, needed))

    waiting = {unquote(node["$ref"]) for _, node in walk(schema) if "$ref" in node}
    while done := {pointer for pointer in waiting if ends(targets[pointer])}:
        ending |= {id(targets[pointer]) for pointer in done}
        waiting -= done
    message = "this '$ref' leads round in a circle, so no value could ever end. Allow null or an empty list."
    return [Problem(path, message) for path, node in walk(schema) if unquote(node.get("$ref", "")) in waiting]


def strict_problems(schema: Any) -> list[Problem]:
    """Why OpenAI's strict mode would refuse `schema`."""
    if unusable := problems(schema):
        return unusable
    found = [Problem(path, text) for path, node in walk(schema) for text in _strict_faults(node)]
    if schema.get("type") != "object" or "anyOf" in schema:
        found.insert(0, Problem((), "'type' must be 'object', with no 'anyOf'. Wrap anything else in an object."))
    return found


def _strict_faults(node: Json) -> Iterator[str]:
    for keyword in _NOT_STRICT:
        if keyword in node:
            yield f"strict mode does not permit '{keyword}'. Remove it, and check that rule in your own code."
    if not node.keys() & {"type", "anyOf", "$ref", "enum", "const", *_NOT_STRICT}:
        yield "the schema must have a 'type'."
    if "$ref" in node and (others := node.keys() - {"$ref", "$defs", "definitions"}):
        yield f"'$ref' must stand alone. Remove {_listed(sorted(others))}."
    if "format" in node and node["format"] not in _STRICT_FORMATS:
        yield f"the format {node['format']!r:.40} is not one of {_listed(_STRICT_FORMATS)}."
    if len(values := node.get("enum", ())) > _LONG_ENUM and sum(len(str(one)) for one in values) > _LONG_ENUM_TEXT:
        yield f"an 'enum' of over {_LONG_ENUM} values may have at most {_LONG_ENUM_TEXT:,} characters in all."
    if "array" in _types(node) and not isinstance(node.get("items"), dict):
        yield "an array needs 'items', the schema of its elements."
    if "object" in _types(node):
        names, required = node.get("properties", {}), node.get("required", [])
        if node.get("additionalProperties") is not False:
            yield "'additionalProperties' must be given, and be false."
        if missing := [name for name in names if name not in required]:
            yield f"'required' must list every property, but lacks {_listed(missing)}. For an optional one, allow null."
        if unknown := [name for name in required if name not in names]:
            yield f"'required' lists {_listed(unknown)}, which 'properties' does not have."
        if untyped := [name for name, inner in names.items() if isinstance(inner, bool)]:
            yield f"{_listed(untyped)} must have a schema with a 'type'."


def _listed(names: Any) -> str:
    return f"{', '.join(map(repr, names)):.300}"


def violations(schema: Json, value: Any) -> list[Problem]:
    """Where `value` breaks `schema`, which must have no `problems`. Paths lead into the value.

    It never uses the network, and gives up after `VALIDATION_SECONDS`. `format` is not checked.
    """
    from referencing import Registry

    _deadline.set(time.monotonic() + VALIDATION_SECONDS)
    own = {keyword: rule for keyword, rule in schema.items() if keyword != "$schema"}  # it would undo `extend`
    try:
        # jsonschema matches these with `re`, which cannot be stopped, so try them against the clock first.
        for wanted in (key for _, node in walk(own) for key in node.get("patternProperties", ())):
            for name in _keys(value):
                regex.search(wanted, name, timeout=_time_left())
        errors = list(_bounded_validator()(own, registry=Registry()).iter_errors(value))
    except (TimeoutError, RecursionError, OverflowError):
        return [Problem((), "checking this takes too long. Simplify the schema's patterns and references.")]
    return [Problem(tuple(error.absolute_path), f"{error.message:.300}") for error in errors]


def _time_left() -> float:
    if (seconds := _deadline.get() - time.monotonic()) <= 0:
        raise TimeoutError
    return seconds


@cache
def _bounded_validator() -> Any:
    from helpers.model.validator import jsonschema

    standard = jsonschema.Draft202012Validator

    def pattern(validator: Any, wanted: str, text: Any, node: Json) -> Iterator[Exception]:
        if isinstance(text, str) and not regex.search(wanted, text, timeout=_time_left()):
            yield jsonschema.ValidationError(f"{text!r} does not match {wanted!r}")

    def reference(*arguments: Any) -> Any:
        _time_left()
        return standard.VALIDATORS["$ref"](*arguments)

    return jsonschema.validators.extend(standard, {"pattern": pattern, "$ref": reference})


def _keys(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _keys(inner)

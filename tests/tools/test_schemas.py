import functools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.model import schemas

TEXT = {"type": "string"}


def closed(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def nested(levels):
    return functools.reduce(lambda inner, _: closed(a=inner), range(levels), TEXT)


@pytest.mark.parametrize(
    ("schema", "where", "words"),
    [
        (closed(a={"type": "object", "properties": {}}), "properties.a", "additionalProperties"),
        (closed(a={"type": "array", "items": closed(b=TEXT) | {"required": []}}), "properties.a.items", "lacks 'b'"),
        (closed(a={"anyOf": [TEXT, {"type": "object"}]}), "properties.a.anyOf[1]", "additionalProperties"),
        (closed() | {"$defs": {"A": {"type": "object"}}}, "$defs.A", "additionalProperties"),
        (closed(a={"oneOf": [TEXT]}), "properties.a", "'oneOf'"),
        (closed(a={"type": "array"}), "properties.a", "'items'"),
        (closed(a={"description": "any"}), "properties.a", "'type'"),
        (closed(a=TEXT | {"format": "uri"}), "properties.a", "'uri'"),
        (TEXT, "the top level", "'object'"),
    ],
)
def test_strict_mode_names_the_path(schema, where, words):
    assert not schemas.problems(schema)
    [problem] = schemas.strict_problems(schema)
    assert problem.where == where
    assert words in problem.message


@pytest.mark.parametrize(
    "schema",
    [
        nested(10),
        closed(next={"anyOf": [{"$ref": "#"}, {"type": "null"}]}),
        closed(oneOf=TEXT, title=TEXT, properties=TEXT),
        closed(a={"type": ["string", "null"], "pattern": r"^\d{11}$"}),
    ],
)
def test_strict_mode_accepts(schema):
    assert not schemas.strict_problems(schema)


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        (nested(11), "too deeply"),
        ({"$defs": {str(n): {"$ref": f"#/$defs/{n + 1}"} for n in range(300)} | {"300": TEXT}}, "too many"),
        (nested(5000), "too deeply"),
        (closed(a={"type": "array", "minItems": 3, "maxItems": 1}), "no value can fit"),
        (closed(a={"$ref": "other.json"}), "inside this schema"),
        (closed(a={"$ref": "#"}), "circle"),
        ({"$ref": "#/$defs/A", "$defs": {"A": {"$ref": "#/$defs/A"}}}, "circle"),
        (closed(a=TEXT | {"pattern": "("}), "no regular expression"),
        (closed(a=TEXT | {"pattern": "((a{999}){999}){999}"}), "too large"),
        (closed(a={"enum": list(range(1001))}), "at most 1,000"),
        (closed(a={"type": "text"}), "not valid JSON Schema"),
        (closed(a={"type": str}), "plain JSON"),
        ({"description": "x" * 200_000}, "characters"),
    ],
)
def test_a_hostile_schema_is_refused(schema, words):
    assert words in schemas.problems(schema)[0].message


def test_violations_lead_into_the_value():
    [problem] = schemas.violations(closed(a={"type": "array", "items": closed(b=TEXT)}), {"a": [{"b": "x"}, {"b": 1}]})
    assert str(problem) == "At a[1].b: 1 is not of type 'string'"


DOUBLING = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": TEXT}


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"pattern": "^(a|a)*$"}, "a" * 60 + "b"),
        ({"patternProperties": {"^(a|a)*$": TEXT}}, {"a" * 60 + "b": 1}),
        ({"$ref": "#/$defs/d0", "$defs": DOUBLING}, 1),
    ],
)
def test_validation_gives_up_rather_than_hang(schema, value, monkeypatch):
    monkeypatch.setattr(schemas, "VALIDATION_SECONDS", 0.05)
    assert not schemas.problems(schema)
    assert "too long" in schemas.violations(schema, value)[0].message


KEYWORDS = [
    "type",
    "properties",
    "items",
    "$ref",
    "anyOf",
    "required",
    "enum",
    "pattern",
    "minimum",
    "maximum",
    "$defs",
    "title",
]
LEAVES = st.sampled_from(["object", "array", "#", "a", 0, 3, True, None, ["string", "null"]])
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYWORDS), inner, max_size=3)
)


@given(VALUES)
def test_any_json_is_judged_and_strict_mode_refuses_no_less(schema):
    assert len(schemas.strict_problems(schema)) >= len(schemas.problems(schema))

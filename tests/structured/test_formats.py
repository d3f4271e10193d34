import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from helpers.errors import InputError
from helpers.model import schemas
from helpers.structured import make_strict, schema_format

TEXT = {"type": "string"}


def an_object(properties, required=()):
    return {"type": "object", "properties": properties, "required": list(required)}


def objects(inner):
    names = st.sampled_from(["a", "type", "properties", "items", "required", "地址"])
    return st.builds(
        lambda p, n: an_object(p, list(p)[:n]), st.dictionaries(names, inner, max_size=3), st.integers(0, 3)
    )


LEAVES = st.sampled_from(
    [TEXT, {"type": ["integer", "null"]}, TEXT | {"enum": ["a"]}, {"const": 1}, {"anyOf": [TEXT, {"type": "null"}]}]
)
SCHEMAS = objects(
    st.recursive(LEAVES, lambda s: objects(s) | s.map(lambda item: {"type": "array", "items": item}), max_leaves=4)
)


@given(SCHEMAS)
def test_make_strict_passes_the_strict_rule_and_changes_nothing_else(schema):
    before = copy.deepcopy(schema)
    strict = make_strict(schema)
    assert not schemas.strict_problems(strict)
    assert schema == before
    assert make_strict(strict) == strict
    assert list(strict["properties"]) == list(schema["properties"])
    for name, inner in schema["properties"].items():
        may_be_null = name not in schema["required"] or not schemas.violations(inner, None)
        assert may_be_null == (not schemas.violations(strict["properties"][name], None))


def test_a_part_used_twice_gains_null_only_where_it_is_optional():
    strict = make_strict(an_object({"name": TEXT, "phone": TEXT}, ["name"]))
    assert strict["properties"] == {"name": TEXT, "phone": {"type": ["string", "null"]}}


def test_definitions_are_closed_and_an_optional_reference_may_be_null():
    strict = make_strict(an_object({"home": {"$ref": "#/$defs/Place"}}) | {"$defs": {"Place": an_object({"a": TEXT})}})
    assert not schemas.violations(strict, {"home": None})
    assert schemas.violations(strict, {"home": {"a": "", "b": ""}})


@pytest.mark.parametrize("free", [{"type": "object"}, an_object({}) | {"additionalProperties": TEXT}])
def test_an_object_with_free_keys_is_refused_and_not_emptied(free):
    with pytest.raises(InputError, match=r"At properties\.counts: 'additionalProperties'"):
        make_strict(an_object({"counts": free}, ["counts"]))


def test_an_open_inner_object_is_refused_by_its_path():
    schema = an_object({"address": an_object({"city": TEXT}, ["city"])}, ["address"]) | {"additionalProperties": False}
    with pytest.raises(InputError, match=r"At properties\.address: 'additionalProperties'"):
        schema_format(schema)


def test_a_class_becomes_a_strict_format_under_its_own_name():
    class Person(BaseModel):
        phone: str | None = None

    described = schema_format(Person)["json_schema"]
    assert (described["name"], described["strict"], described["schema"]["required"]) == ("Person", True, ["phone"])
    for wrong in (Person(), dict, "Person", None):
        with pytest.raises(InputError, match="must be an object"):
            schema_format(wrong)

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion

from helpers import structured
from helpers.errors import InputError
from helpers.structured import BadReply, CutOff, Refused, parse_json_reply, read_reply
from helpers.structured.samples import FEEDBACK_SCHEMA

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text("a`{}熊\n"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)
WRAPPINGS = ["{}", " \n{}\n", "```json\n{}\n```", "```\n{}\n```\n", "```JSON\r\n{}\r\n```", "```json {}```"]
WRAPPINGS += ["````json\n{}\n````", "~~~\n{}\n~~~"]
GOOD = {"sentiment": "negative", "confidence": 0.8, "summary": "迟到", "action_items": []}


def response(content=None, finish_reason="stop", arguments=(), **message):
    calls = [{"id": "c", "type": "function", "function": {"name": "f", "arguments": text}} for text in arguments]
    message |= {"role": "assistant", "content": content, "tool_calls": calls or None}
    choice = {"index": 0, "finish_reason": finish_reason, "message": message}
    return ChatCompletion(id="", created=0, model="", object="chat.completion", choices=[choice])


@given(st.dictionaries(st.text(max_size=3), VALUES, max_size=3), st.sampled_from(WRAPPINGS), st.sampled_from([None, 2]))
def test_any_object_comes_back_from_any_wrapping(value, wrapping, indent):
    assert parse_json_reply(wrapping.format(json.dumps(value, indent=indent, ensure_ascii=False))) == value


@given(st.dictionaries(st.text(max_size=3), VALUES, max_size=3), st.data())
def test_a_part_of_an_object_is_never_repaired(value, data):
    text = json.dumps(value)
    with pytest.raises(BadReply):
        parse_json_reply(text[: data.draw(st.integers(0, len(text) - 1))])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (None, "must be a string"),
        (" \n", "empty"),
        ("[]", "not an object"),
        ("```json\nnull\n```", "not an object"),
        ('Sure!\n```json\n{"a": 1}\n```', "not JSON"),
        ('```json\n{"a": 1}\n```\nEnjoy!', "not JSON"),
        ("```json\n{}\n```\n```json\n{}\n```", "not JSON"),
        ("```json\n{}", "not JSON"),
        ("{} {}", "Extra data"),
        ("{'a': 1}", "double quotes"),
        ('{"a": NaN}', "NaN is not a number"),
        ('{"a": 1e999}', "1e999 is not a number"),
        pytest.param('{"a": ' + "9" * 5000 + "}", "not JSON", id="huge number"),
        pytest.param('{"a": ' + "[" * 70 + "]" * 70 + "}", "levels deep", id="deep"),
        pytest.param("[" * 1_000_000, "levels deep", id="deeper than Python goes"),
        pytest.param("`" * 1_000_000 + "x", "not JSON", id="backticks"),
    ],
)
def test_anything_else_is_a_value_error_with_its_reason(text, reason):
    with pytest.raises(ValueError, match=reason):
        parse_json_reply(text)


@pytest.mark.parametrize("text", ['{"items":["tea","rice"', '{"items": []}'])
def test_a_cut_off_reply_is_an_error_even_if_it_parses(text):
    for cut in (response(text, "length"), response(None, "length", [text])):
        with pytest.raises(CutOff, match="max_completion_tokens"):
            read_reply(cut)


def test_a_refusal_and_a_filtered_reply_are_not_data():
    with pytest.raises(Refused, match="I cannot"):
        read_reply(response(refusal="I cannot."))
    with pytest.raises(Refused, match="filter"):
        read_reply(response("{}", "content_filter"))


def test_a_forced_call_is_read_like_a_reply():
    assert read_reply(response(arguments=[json.dumps(GOOD)]), FEEDBACK_SCHEMA) == GOOD
    assert read_reply(response(arguments=[""])) == {}
    with pytest.raises(BadReply, match="2 calls"):
        read_reply(response(arguments=["{}", "{}"]))


def test_a_wrong_shape_is_named_by_its_path():
    with pytest.raises(BadReply, match=r"At action_items\[1\]: 7 is not of type 'string'"):
        read_reply(response(json.dumps(GOOD | {"action_items": ["a", 7]})), FEEDBACK_SCHEMA)


def test_a_broken_schema_is_not_blamed_on_the_reply():
    for function in (read_reply, structured.judge):
        with pytest.raises(InputError, match="At type"):
            function(response("{}"), {"type": "dict"})


@pytest.mark.parametrize(
    ("reply", "marks", "reason"),
    [
        (response("Hello"), [False, False, False], "not JSON"),
        (response(json.dumps(GOOD), "length"), [False, False, False], "cut off"),
        (response("{}").model_copy(update={"choices": []}), [False, False, False], "no choices"),
        (response(json.dumps(GOOD | {"confidence": 80})), [True, False, False], "At confidence"),
        (response(json.dumps(GOOD | {"sentiment": "neutral"})), [True, True, False], "should be 'negative'"),
        (response(f"```json\n{json.dumps(GOOD)}\n```"), [True, True, True], ""),
    ],
)
def test_the_three_tests_are_taken_in_order(reply, marks, reason):
    verdict = structured.judge(reply, FEEDBACK_SCHEMA, {"sentiment": "negative"})
    assert list(verdict.marks.values()) == marks
    assert reason in "".join(verdict.reasons)
    assert bool(verdict.reasons) == bool(reason)

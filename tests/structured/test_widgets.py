import json
import threading

import pytest
from hypothesis import given

from helpers.model import chat
from helpers.widgets.four_ways import SHORTCUTS, FourWays
from helpers.widgets.schema_checker import EXAMPLES, MAX_LINES, SchemaChecker, compact
from tests.structured.test_replies import VALUES


def checked(schema, reply):
    checker = SchemaChecker()
    checker.schema.value = schema if isinstance(schema, str) else json.dumps(schema)
    checker.reply.value = reply if isinstance(reply, str) else json.dumps(reply)
    return checker.picture()


def of_a(inner):
    return {"type": "object", "properties": {"a": inner}}


@pytest.mark.parametrize(
    ("example", "words"),
    list(zip(EXAMPLES, ["action_items[1]", "required", "lines[1].quantity", "not JSON", "reply fits"], strict=True)),
)
def test_each_example_shows_its_fault(example, words):
    checker = SchemaChecker()
    checker.load(example)
    assert words in checker.violations.body


def test_a_violation_is_drawn_under_its_own_line():
    shown = checked(of_a({"type": "array", "items": {"type": "string"}}), {"a": ["first", 7, "last"]})
    assert shown.index("first") < shown.index(" 7,") < shown.index("a[1]") < shown.index("last")


def test_the_button_makes_the_schema_strict_or_says_why_not():
    checker = SchemaChecker()
    checker.load("Nested")
    assert "properties.lines.items" in checker.strictness.body
    checker.tighten.click()
    assert "keeps the rules" in checker.strictness.body
    assert "note&#x27; is a required property" in checker.violations.body
    checker.schema.value = typed = '{"type": "array"}'
    checker.tighten.click()
    assert "Wrap anything else" in checker.strictness.body
    assert checker.schema.value == typed


@pytest.mark.parametrize(
    ("schema", "reply", "words"),
    [
        ("{'type': 'object'}", {}, "double quotes"),
        ("[]", {}, "must be an object"),
        ({"type": "dict"}, {}, "not valid JSON Schema"),
        ({"$ref": "other.json"}, {}, "point inside this schema"),
        ({"$ref": "#"}, {}, "circle"),
        pytest.param("[" * 100_000, {}, "levels deep", id="deep"),
        pytest.param(" " * 200_001, {}, "Shorten it", id="long schema"),
        pytest.param({}, " " * 200_001, "Shorten it", id="long reply"),
        ({}, '{"a": "\\ud83d"}', "\ufffd"),
        (of_a({"items": {"type": "string"}}), {"a": [1] * 1000}, "1,000 rules"),
        (of_a({"items": {"type": "string"}}), {"a": [""] * MAX_LINES + [1]}, f"a[{MAX_LINES}]"),
    ],
)
def test_awkward_input_gets_a_short_answer(schema, reply, words):
    shown = checked(schema, reply)
    assert words in shown
    assert len(shown) < 20_000


def test_markup_in_keys_and_values_stays_text():
    schema = {"type": "object", "properties": {"<img>": {"type": "object", "enum": ["<img>"]}}}
    assert "<img>" not in checked(schema, {"<img>": "<img>"})


@given(VALUES)
def test_compact_json_loses_nothing(value):
    assert json.loads(compact({"a long key " * 4: value})) == {"a long key " * 4: value}


def test_each_example_schema_is_in_view_whole_even_once_strict():
    widget = SchemaChecker()
    for example in EXAMPLES:
        widget.load(example)
        widget.tighten.click()
        assert len(widget.schema.value.splitlines()) <= widget.schema.rows


def test_every_example_has_its_four_recordings():
    widget = FourWays()
    for _, example in widget.example.options:
        widget.example.value = example
        widget.work.wait()
        assert "recorded from" in widget.status.body
        assert widget.picture().count("tokens in") == 4


def test_a_recorded_example_replaces_the_last_with_no_blank_between():
    widget, drawn = FourWays(), []
    widget.replies.observe(lambda change: drawn.append(change.new), "value")
    widget.example.index = len(widget.example.options) - 1
    assert ["tokens in" in body for body in drawn] == [True]


def test_typing_the_example_again_clears_the_replies_to_another_text():
    widget = FourWays()
    widget.text.value = widget.example.options[0][1].text
    widget.ask()
    widget.work.wait()
    assert "tokens in" in widget.picture()
    widget.text.value = widget.example.value.text
    assert "tokens in" not in widget.picture()


def test_each_shortcut_loads_its_example_even_after_an_edit():
    widget = FourWays()
    starts = ["The cake", "Best", "蛋糕", "Are you", "Write a", "The cake"]
    for shortcut, name, start in zip(widget.children[1].children, SHORTCUTS, starts, strict=True):
        for _ in range(2):
            widget.text.value = "Edited"
            shortcut.click()
            widget.work.wait()
            assert widget.text.value.startswith(start), name
            assert ("sentiment" in widget.prompt.value) == (name != "Vague prompt")
            assert widget.picture().count("tokens in") == 4


@pytest.mark.parametrize(("text", "words"), [("New", "no recording"), (" ", "Type a text"), ("a" * 5000, "Shorten")])
def test_a_text_that_cannot_be_answered_gets_a_reason_and_no_old_replies(text, words):
    widget = FourWays()
    widget.text.value = text
    widget.ask()
    widget.work.wait()
    assert words in widget.status.body
    assert "tokens in" not in widget.picture()


def test_a_slow_reply_blocks_nothing_and_is_dropped_once_the_text_changes(monkeypatch):
    widget, create = FourWays(), chat.create
    begun, release, requests = threading.Event(), threading.Event(), []

    def slow(body):
        requests.append(body)
        begun.set()
        release.wait(30)
        return create(body)

    monkeypatch.setattr(chat, "create", slow)
    widget.text.value = widget.example.options[0][1].text
    widget.ask()
    assert begun.wait(30)
    widget.text.value = "Something else"
    release.set()
    widget.work.wait()
    assert len(requests) == 1
    assert "tokens in" not in widget.picture()
    assert "Press the button" in widget.status.body


def test_own_words_run_live_and_a_refused_way_does_not_stop_the_others(live, monkeypatch):
    monkeypatch.setattr("helpers.widgets.four_ways.REPLY_CAP", 4)
    widget = FourWays()
    widget.prompt.value, widget.text.value = "Be brief.", "<img>"
    widget.ask()
    widget.work.wait()
    boxes = dict(box.split("</b>", 1) for box in widget.replies.body.split('"lc-way"><b>')[1:])
    assert "must contain the word" in boxes["JSON mode"]
    assert "cut off" in boxes["strict schema"]
    assert "live from" in widget.status.body
    assert "<img>" not in widget.picture()

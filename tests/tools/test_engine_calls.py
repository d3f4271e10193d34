"""Tools and schemas on the real engine. The 135M model chooses badly, so these test form and not sense."""

import json
import math
from typing import Literal

import jsonschema
import openai
import pydantic
import pytest

import helpers
from helpers import tokens, tools
from helpers.errors import CourseError
from helpers.model import calling, engine, grammars


def paint(colour: Literal["red", "蓝色"]):
    """Paint the wall."""


def ring():
    """Ring the bell."""


class Pet(pydantic.BaseModel):
    kind: Literal["cat", "dog"]
    tame: bool


TOOLS = [tools.describe(paint, strict=True), tools.describe(ring)]
QUESTION = [{"role": "user", "content": "Paint the wall red. Use JSON."}]
PAINT, RING = ({"type": "function", "function": {"name": name}} for name in ("paint", "ring"))


def ask(client, messages=QUESTION, **options):
    request = {"model": helpers.MODEL, "messages": messages, "temperature": 0, "max_completion_tokens": 80}
    return client.chat.completions.create(**request | options)


def following(field, strict=True):
    schema = {"type": "object", "properties": {"value": field}, "required": ["value"], "additionalProperties": False}
    return {"type": "json_schema", "json_schema": {"name": "x", "schema": schema, "strict": strict}}


@pytest.fixture
def prompts(monkeypatch):
    """The text of each prompt that the engine is given."""
    seen, complete = [], engine.complete

    def watching(model, job):
        seen.append(b"".join(map(calling.tokenizer.token_bytes, job["prompt"])).decode())
        return complete(model, job)

    monkeypatch.setattr(engine, "complete", watching)
    return seen


@pytest.fixture
def eager(monkeypatch):
    """Make the small model call under "auto", and write the list of calls that the test gives."""

    def write(*calls):
        text = f"<tool_call>{json.dumps([{'name': name, 'arguments': one} for name, one in calls])}</tool_call>"
        monkeypatch.setattr(grammars, "for_calls", lambda *_, **__: f"%llguidance {{}}\nstart: {json.dumps(text)}")

    for bar in ("SURE_CALL", "DOUBTFUL_CALL", "NEXT_CALL"):
        monkeypatch.setattr(calling, bar, 0)
    return write


def test_the_model_reads_the_tools_and_they_are_counted_exactly(live, prompts):
    response = ask(live, tools=TOOLS, tool_choice=PAINT)
    assert "Ring the bell." in prompts[0]
    assert response.usage.prompt_tokens == tokens.count_messages(QUESTION, helpers.MODEL, TOOLS)


@pytest.mark.parametrize(
    ("choice", "names", "reason"),
    [
        (PAINT, {"paint"}, "stop"),
        (RING, {"ring"}, "stop"),
        ("required", {"paint", "ring"}, "tool_calls"),
        ({"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [RING]}}, {"ring"}, "tool_calls"),
    ],
)
def test_a_forced_call_is_made_and_fits_its_schema(live, choice, names, reason):
    [reply] = ask(live, tools=TOOLS, tool_choice=choice, parallel_tool_calls=False).choices
    [call] = reply.message.tool_calls
    assert (reply.finish_reason, reply.message.content) == (reason, None)
    assert call.function.name in names
    assert not tools.run_call(call, {"paint": paint, "ring": ring}, TOOLS).failed


def test_under_none_the_model_never_sees_the_tools(live, prompts):
    message = ask(live, tools=TOOLS, tool_choice="none", max_completion_tokens=12).choices[0].message
    assert message.content == ask(live, max_completion_tokens=12).choices[0].message.content
    assert message.tool_calls is None
    assert prompts[0] == prompts[1]


def test_a_model_that_is_unsure_answers_without_the_tools(live, prompts):
    message = ask(live, [{"role": "user", "content": "Hello"}], tools=TOOLS, max_completion_tokens=8).choices[0].message
    assert (bool(message.content), message.tool_calls) == (True, None)
    assert ["<tools>" in prompt for prompt in prompts] == [True, False]


def test_a_doubtful_call_stands_only_if_no_value_is_a_guess(live, eager, monkeypatch):
    eager(("paint", {"colour": "red"}))
    monkeypatch.setattr(calling, "SURE_CALL", 1)
    for bar, stands in ((0, True), (1, False)):
        monkeypatch.setattr(calling, "SURE_VALUE", bar)
        assert bool(ask(live, tools=TOOLS, max_completion_tokens=30).choices[0].message.tool_calls) is stands


@pytest.mark.parametrize(("english", "stands"), [("Paint it red.", True), ("Hello", False), ("你好", False)])
def test_a_doubtful_call_in_another_language_must_also_stand_in_english(live, eager, monkeypatch, english, stands):
    eager(("paint", {"colour": "red"}))
    written = calling._written

    def declines_a_greeting(model, job, lowest):
        prompt = b"".join(map(calling.tokenizer.token_bytes, job["prompt"]))
        return [] if b"user\nHello" in prompt else written(model, job, lowest)

    monkeypatch.setattr(calling, "_written", declines_a_greeting)
    monkeypatch.setattr(calling, "_in_english", lambda *_: english)
    monkeypatch.setattr(calling, "SURE_CALL", 1)
    monkeypatch.setattr(calling, "SURE_VALUE", 0)
    reply = ask(live, [{"role": "user", "content": "你好"}], tools=TOOLS, max_completion_tokens=30)
    assert bool(reply.choices[0].message.tool_calls) is stands


def test_a_translation_is_one_line_that_fits_in_the_originals_place(live):
    english = calling._in_english(calling.catalog.TINY, [{"role": "user", "content": "把墙刷成红色。"}], TOOLS)
    assert "\n" not in english
    assert 0 < len(calling.tokenizer.encode(english)) <= 3 * len("把墙刷成红色。")


@pytest.mark.parametrize(("unsure", "guess"), [("city", False), ('": "', False), ("Oslo", True), ("3", True)])
def test_only_values_can_be_guesses(unsure, guess):
    results = [
        {"content": text, "completion_probabilities": [{"top_logprobs": [{"logprob": -2 if text == unsure else 0}]}]}
        for text in ['{"', "city", '": "', "Oslo", '", "', "days", '": ', "3", "}"]
    ]
    assert calling.guesses_a_value(results) is guess


def test_an_empty_list_of_calls_means_an_answer(live, eager):
    eager()
    assert ask(live, tools=TOOLS, max_completion_tokens=20).choices[0].message.content


def test_parallel_calls_stream_as_they_arrive_whole(live, eager):
    eager(("paint", {"colour": "red"}), ("ring", {}))
    whole = ask(live, tools=TOOLS).choices[0].message.tool_calls
    chunks = list(ask(live, tools=TOOLS, stream=True, stream_options={"include_usage": True}))
    assert [call["function"] for call in tools.collect_calls(chunks)] == [call.function.model_dump() for call in whole]
    assert len({call.id for call in whole}) == 2
    assert (chunks[-2].choices[0].finish_reason, chunks[-1].choices) == ("tool_calls", [])
    with live.chat.completions.stream(
        model=helpers.MODEL, messages=QUESTION, tools=TOOLS[:1], tool_choice=PAINT
    ) as stream:
        eager(("paint", {"colour": "red"}))
        assert stream.get_final_completion().choices[0].message.tool_calls[0].function.parsed_arguments == {
            "colour": "red"
        }


def test_later_rounds_make_only_new_calls_and_the_answer_sees_every_result(live, eager, prompts):
    eager(("paint", {"colour": "red"}), ("ring", {}))
    functions = {"paint": lambda colour: "wet paint", "ring": lambda: "ding"}
    options = {"parallel_tool_calls": False, "temperature": 0, "max_completion_tokens": 60}
    steps = list(tools.exchange(live, helpers.MODEL, QUESTION, TOOLS, functions, **options))
    assert [step.name for step in steps if isinstance(step, tools.Result)] == ["paint", "ring"]
    assert "wet paint" in prompts[-1] and "ding" in prompts[-1]
    assert steps[-1].response.usage.prompt_tokens == tokens.count_messages(steps[-1].sent, helpers.MODEL, TOOLS)


@pytest.mark.parametrize(("chance", "names"), [(0.4, ["paint"]), (0.1, [])])
def test_a_repeated_call_gives_way_to_an_unused_tool_that_was_nearly_chosen(live, monkeypatch, chance, names):
    def written(model, job, lowest):
        name, arguments = (
            ("ring", {}) if "ring" in job["grammar"].replace("string", "") else ("paint", {"colour": "red"})
        )
        other = {"id": calling.tokenizer.encode("paint")[0], "logprob": math.log(chance)}
        return [
            {"content": '<tool_call>[{"name": "'},
            {"content": name, "completion_probabilities": [{"top_logprobs": [other]}]},
            {"content": f'", "arguments": {json.dumps(arguments)}}}]</tool_call>'},
        ]

    reply = ask(live, tools=TOOLS, tool_choice=RING).choices[0].message
    result = tools.run_call(reply.tool_calls[0], {"ring": ring}).message
    monkeypatch.setattr(calling, "_written", written)
    monkeypatch.setattr(calling, "call_probability", lambda _: 1)
    monkeypatch.setattr(calling.generation, "finish", lambda _: {"finish_reason": "stop", "tokens": 3})
    later = ask(live, [*QUESTION, reply, result], tools=TOOLS, max_completion_tokens=10).choices[0].message
    assert [call.function.name for call in later.tool_calls or []] == names


def test_only_the_first_round_may_make_the_same_call_twice(live, eager):
    eager(("ring", {}), ("ring", {}))
    reply = ask(live, tools=TOOLS).choices[0].message
    results = [tools.run_call(call, {"ring": ring}).message for call in reply.tool_calls]
    eager(("paint", {"colour": "red"}), ("paint", {"colour": "red"}))
    later = ask(live, [*QUESTION, reply, *results], tools=TOOLS).choices[0].message
    assert (len(reply.tool_calls), len(later.tool_calls)) == (2, 1)


def test_a_call_that_is_cut_off_says_so(live):
    [reply] = ask(live, tools=TOOLS, tool_choice=PAINT, max_completion_tokens=18).choices
    assert reply.finish_reason == "length"
    assert tools.run_call(reply.message.tool_calls[0], {"paint": paint}).failed


@pytest.mark.parametrize(
    "field",
    [
        {"type": "string", "pattern": r"^\d{3}-\d{2}$"},
        {"type": "string", "pattern": "zq", "maxLength": 4},
        {"type": "integer", "multipleOf": 7, "minimum": 1, "maximum": 99},
        {"type": "number", "minimum": 0.25, "maximum": 0.5, "multipleOf": 0.125},
        {"type": "array", "items": {"enum": ["好", 1]}, "minItems": 2, "maxItems": 3},
        {"type": "array", "items": {"type": "null"}, "maxItems": 10**9},
    ],
    ids=str,
)
def test_a_strict_reply_validates_unless_it_is_cut_off(live, field):
    wanted = following(field)
    choices = ask(live, response_format=wanted, temperature=1.2, seed=1, n=3, max_completion_tokens=40).choices
    whole = [choice for choice in choices if choice.finish_reason != "length"]
    assert whole
    for choice in whole:
        jsonschema.validate(json.loads(choice.message.content), wanted["json_schema"]["schema"])


def test_the_model_is_shown_the_schema(live, prompts):
    ask(live, response_format=following({"type": "boolean", "description": "Whether it rains"}))
    assert "Whether it rains" in prompts[0]


def test_a_reply_that_escaped_its_grammar_is_never_passed_on(live, monkeypatch):
    monkeypatch.setattr(grammars, "for_format", lambda _: '%llguidance {}\nstart: "{}"')
    with pytest.raises(CourseError, match="'value' is a required property"):
        ask(live, response_format=following({"type": "boolean"}))


@pytest.mark.parametrize(
    "wanted", [{"type": "json_object"}, following({"type": "array", "minItems": 10**9}, strict=False)]
)
def test_json_mode_and_an_unenforceable_loose_schema_still_give_json(live, wanted):
    assert ask(live, response_format=wanted, max_completion_tokens=4).choices[0].message.content.startswith("{")


def test_parse_gives_an_object_or_says_that_it_was_cut_off(live):
    request = {"model": helpers.MODEL, "messages": QUESTION, "response_format": Pet, "temperature": 0}
    reply = live.chat.completions.parse(**request).choices[0].message
    assert isinstance(reply.parsed, Pet)
    with pytest.raises(openai.LengthFinishReasonError):
        live.chat.completions.parse(**request | {"messages": [*QUESTION, reply, *QUESTION]}, max_completion_tokens=3)


def test_responses_follows_text_format(live):
    assert isinstance(live.responses.parse(model=helpers.MODEL, input="A cat", text_format=Pet).output_parsed, Pet)


def test_responses_calls_a_function_and_takes_its_output(live, prompts):
    request = {
        "model": helpers.MODEL,
        "tools": [{"type": "function"} | tool["function"] for tool in TOOLS],
        "temperature": 0,
    }
    with live.responses.stream(**request, input=QUESTION, tool_choice={"type": "function", "name": "paint"}) as stream:
        fragments = [event.delta for event in stream if event.type == "response.function_call_arguments.delta"]
        [call] = stream.get_final_response().output
    assert (call.name, call.arguments, call.status) == ("paint", "".join(fragments), "completed")

    items = [*QUESTION, call, {"type": "function_call_output", "call_id": call.call_id, "output": "wet paint"}]
    answer = live.responses.create(**request, input=items, instructions="Be brief.", max_output_tokens=16)
    assert answer.output_text
    assert "wet paint" in prompts[-1] and "Be brief." in prompts[-1]
    assert helpers.origin(answer) == "local"
    with live.responses.stream(**request, input=[*items, *answer.output, *QUESTION], max_output_tokens=16) as stream:
        assert "".join(event.delta for event in stream if event.type == "response.output_text.delta")

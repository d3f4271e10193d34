"""Every parameter in the SDK's request types is honoured or refused with a reason, and none is called a typo."""

import openai
import pytest
from openai.types import EmbeddingCreateParams, ModerationCreateParams, chat, responses, shared_params
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from openai.types.responses.response_input_param import FunctionCallOutput

import helpers
from helpers.model import recordings, rounds, schemas
from helpers.model.recordings import NotRecorded

USER = {"role": "user", "content": "Hi"}
REPLY = {"role": "assistant", "content": "Hello"}
CALL = {"type": "function_call", "call_id": "a", "name": "f", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "a", "output": "ok"}
TOOL = {"type": "function", "name": "f"}
CUSTOM = {"type": "custom", "custom": {"name": "f"}}
REQUESTS = {
    "chat/completions": {"model": "smollm2-1.7b", "messages": [USER]},
    "responses": {"model": "smollm2-1.7b", "input": "Hi"},
    "embeddings": {"model": "all-minilm-l6-v2", "input": "A text with no recording"},
    "moderations": {"input": "This is a text with no recording."},
}


def send(client, path, changes):
    return client.post(f"/{path}", cast_to=object, body=REQUESTS[path] | changes)


def said(*parts):
    return [USER | {"content": list(parts)}]


# Each of the SDK's types, and where its fields go in a request.
PLACES = [
    ("chat/completions", CompletionCreateParamsStreaming, lambda field: field),
    ("chat/completions", chat.ChatCompletionUserMessageParam, lambda field: {"messages": [USER | field]}),
    ("chat/completions", chat.ChatCompletionAssistantMessageParam, lambda field: {"messages": [REPLY | field]}),
    ("chat/completions", chat.ChatCompletionStreamOptionsParam, lambda field: {"stream_options": field}),
    (
        "chat/completions",
        chat.ChatCompletionContentPartTextParam,
        lambda field: {"messages": said({"type": "text", "text": "Hi"} | field)},
    ),
    (
        "chat/completions",
        shared_params.FunctionDefinition,
        lambda field: {"tools": [{"type": "function", "function": {"name": "f"} | field}]},
    ),
    ("responses", ResponseCreateParamsStreaming, lambda field: field),
    ("responses", responses.EasyInputMessageParam, lambda field: {"input": [USER | field]}),
    ("responses", responses.ResponseOutputMessageParam, lambda field: {"input": [REPLY | field]}),
    ("responses", responses.ResponseFunctionToolCallParam, lambda field: {"input": [CALL | field, OUTPUT]}),
    ("responses", FunctionCallOutput, lambda field: {"input": [CALL, OUTPUT | field]}),
    ("responses", responses.FunctionToolParam, lambda field: {"tools": [TOOL | field]}),
    ("responses", responses.ResponseTextConfigParam, lambda field: {"text": field}),
    (
        "responses",
        responses.ResponseInputTextParam,
        lambda field: {"input": said({"type": "input_text", "text": "Hi"} | field)},
    ),
    ("embeddings", EmbeddingCreateParams, lambda field: field),
    ("moderations", ModerationCreateParams, lambda field: field),
]


@pytest.mark.parametrize(("path", "kind", "place"), PLACES, ids=[kind.__name__ for _, kind, _ in PLACES])
def test_every_field_of_the_sdk_is_known_and_its_value_is_looked_at(client, path, kind, place):
    for name in kind.__annotations__:
        with pytest.raises(openai.BadRequestError) as refused:
            send(client, path, place({name: -7.5}))  # a value that no field allows
        assert refused.value.param.endswith(name)
        assert refused.value.code != "unknown_parameter", name


@pytest.mark.parametrize(
    ("path", "changes", "param", "reason"),
    [
        ("chat/completions", {"store": True}, "store", "stores nothing"),
        ("chat/completions", {"reasoning_effort": "low"}, "reasoning_effort", "only as 'none'"),
        ("chat/completions", {"functions": [{"name": "f"}]}, "functions", "Use 'tools'"),
        ("chat/completions", {"messages": [USER | {"role": "function"}]}, "messages[0].role", "Use 'tools'"),
        ("chat/completions", {"messages": [{"role": "assistant", "refusal": "No"}]}, "messages[0].refusal", "hosted"),
        ("chat/completions", {"tools": [CUSTOM]}, "tools[0].type", "no other kind"),
        ("chat/completions", {"tool_choice": CUSTOM}, "tool_choice.type", "no other kind"),
        ("responses", {"truncation": "auto"}, "truncation", "Trim the input"),
        ("responses", {"tool_choice": {"type": "file_search"}}, "tool_choice.type", "no other kind"),
        ("responses", {"input": [{"type": "reasoning", "summary": []}]}, "input[0].type", "'function_call'"),
        ("responses", {"input": said({"type": "input_video_reference"})}, "input[0].content[0]", "text only"),
        ("embeddings", {"input": [[9906, 1917]]}, "input[0]", "not token ids"),
        ("embeddings", {"dimensions": 256}, "dimensions", "384"),
    ],
)
def test_what_only_openai_can_do_is_refused_with_the_reason(client, path, changes, param, reason):
    with pytest.raises(openai.BadRequestError, match=reason) as refused:
        send(client, path, changes)
    assert (refused.value.param, refused.value.code) == (param, "unsupported_parameter")


@pytest.fixture
def asked(monkeypatch):
    """The requests that reach the model, as they name their recordings. Each is answered with "Hi"."""
    requests = []

    def answer(kind, model, request, **_):
        requests.append(request)
        events = [{"content": "Hi"}, {"finish_reason": "stop", "tokens": 1}]
        return recordings.Answer(iter(events), model.name, "local", "1", 0)

    monkeypatch.setattr(recordings, "answer", answer)
    return requests


@pytest.mark.parametrize(
    ("path", "changes"),
    [
        ("chat/completions", {"reasoning_effort": "none", "verbosity": "medium", "modalities": ["text"]}),
        ("responses", {"reasoning": {"effort": "none"}, "truncation": "disabled", "background": False, "include": []}),
    ],
)
def test_values_that_the_model_meets_anyway_share_a_recording(client, asked, path, changes):
    labels = {"store": False, "service_tier": "auto", "safety_identifier": "u1", "prompt_cache_key": "k", "user": "u"}
    send(client, path, {})
    send(client, path, changes | labels)
    assert asked[0] == asked[1]


def test_a_responses_tool_is_loose_unless_it_says_strict_and_the_response_shows_it(client, asked):
    for spelling in ({}, {"strict": False}, {"strict": True}):
        response = client.responses.create(model=helpers.MODEL, input="Hi", tools=[TOOL | spelling])
        assert response.tools[0].strict is spelling.get("strict", False)
    assert asked[0] == asked[1] != asked[2]


def test_null_inside_a_format_means_absent(client, asked):
    send(client, "chat/completions", {})
    send(client, "chat/completions", {"response_format": {"type": "text", "json_schema": None}})
    assert asked[0] == asked[1]


def test_words_and_a_name_beside_tool_calls_are_counted_and_read(client, asked):
    call = {"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    asking = {"role": "assistant", "name": "Pip", "content": "Let me look.", "tool_calls": [call]}
    messages = [USER, asking, {"role": "tool", "tool_call_id": "a", "content": "ok"}]
    response = client.chat.completions.create(model=helpers.MODEL, messages=messages)
    assert response.usage.prompt_tokens == helpers.tokens.count_messages(messages, helpers.MODEL)
    assert "Pip said: Let me look." in rounds.for_answering(asked[0]["messages"])[-1]["content"]


def holding(name, inner):
    return {"type": "object", "properties": {name: inner}, "required": [name], "additionalProperties": False}


@pytest.mark.parametrize("name", ["a", "items", "properties"])
def test_a_schema_may_have_ten_levels_whatever_its_properties_are_called(name):
    schema = {"type": "string"}
    for _ in range(10):
        schema = holding(name, schema)
    assert schemas.strict_problems(schema) == []
    assert "10 levels" in str(schemas.strict_problems(holding("top", schema))[0])


@pytest.mark.parametrize(("values", "width", "refused"), [(250, 70, False), (300, 50, False), (251, 60, True)])
def test_a_long_enum_has_openais_limit_on_characters(values, width, refused):
    schema = holding("a", {"enum": [f"{number:0{width}}" for number in range(values)]})
    assert bool(schemas.strict_problems(schema)) is refused


def test_replies_fit_the_sdks_own_types(client, asked):
    chat.ChatCompletion.model_validate(send(client, "chat/completions", {}))
    responses.Response.model_validate(send(client, "responses", {"tools": [TOOL]}))
    for chunk in client.chat.completions.create(**REQUESTS["chat/completions"], stream=True):
        chat.ChatCompletionChunk.model_validate(chunk.to_dict())
    for event in client.responses.create(**REQUESTS["responses"], stream=True):
        type(event).model_validate(event.to_dict())


def test_a_batch_of_embeddings_has_openais_limit_on_tokens(client):
    with pytest.raises(NotRecorded):
        send(client, "embeddings", {"input": ["a " * 498] * 600})
    with pytest.raises(openai.BadRequestError, match="300,500 tokens"):
        send(client, "embeddings", {"input": ["a " * 498] * 601})


def test_openais_moderation_model_is_not_passed_off_as_the_built_in_check(client):
    with pytest.raises(openai.NotFoundError, match="Leave `model` out"):
        client.moderations.create(model="omni-moderation-latest", input="Hi")

"""The built-in model refuses what OpenAI's API refuses, before any model runs."""

import openai
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import helpers
from helpers.model.recordings import NotRecorded

HELLO = [{"role": "user", "content": "Hello"}]


def send(client, **changes):
    return client.chat.completions.create(model=helpers.MODEL, messages=HELLO, extra_body=changes)


@pytest.mark.parametrize(
    ("changes", "param", "code"),
    [
        ({"temperature": 2.1}, "temperature", "decimal_above_max_value"),
        ({"temperature": "0"}, "temperature", "invalid_type"),
        ({"top_p": -0.1}, "top_p", "decimal_below_min_value"),
        ({"presence_penalty": 3}, "presence_penalty", "decimal_above_max_value"),
        ({"max_completion_tokens": 0}, "max_completion_tokens", "integer_below_min_value"),
        ({"max_tokens": 5, "max_completion_tokens": 5}, "max_tokens", "invalid_parameter_combination"),
        ({"logprobs": True, "top_logprobs": 21}, "top_logprobs", "integer_above_max_value"),
        ({"top_logprobs": 2}, "top_logprobs", None),
        ({"stream_options": {"include_usage": True}}, "stream_options", None),
        ({"stop": list("abcde")}, "stop", "array_above_max_length"),
        ({"logit_bias": {"99999": 1}}, "logit_bias", None),
        ({"temprature": 0}, "temprature", "unknown_parameter"),
        ({"top_k": 40}, "top_k", "unknown_parameter"),
        ({"reasoning_effort": "high"}, "reasoning_effort", "unsupported_parameter"),
        ({"messages": []}, "messages", "empty_array"),
        ({"messages": "Hello"}, "messages", "invalid_type"),
        ({"messages": [{"role": "bot", "content": "Hi"}]}, "messages[0].role", "invalid_value"),
        ({"messages": [{"content": "Hi"}]}, "messages[0].role", "missing_required_parameter"),
        ({"messages": [{"role": "user", "content": None}]}, "messages[0].content", "invalid_type"),
        (
            {"messages": [{"role": "user", "content": [{"type": "image_url"}]}]},
            "messages[0].content[0]",
            "unsupported_parameter",
        ),
        ({"messages": [{"role": "user", "content": "word " * 5000}]}, "messages", "context_length_exceeded"),
        ({"messages": [{"role": "user", "content": " " * 10_000_000}]}, "messages", "context_length_exceeded"),
        ({"max_completion_tokens": 4090}, "messages", "context_length_exceeded"),
    ],
)
def test_a_bad_request_gets_openais_status_type_and_code(client, changes, param, code):
    with pytest.raises(openai.BadRequestError) as refused:
        send(client, **changes)
    assert (refused.value.type, refused.value.param, refused.value.code) == ("invalid_request_error", param, code)


def test_a_prompt_and_cap_that_exactly_fill_the_window_are_accepted(client):
    room = helpers.CONTEXT_WINDOW - helpers.tokens.count_messages(HELLO, helpers.MODEL)
    with pytest.raises(NotRecorded):
        send(client, max_completion_tokens=room)
    with pytest.raises(openai.BadRequestError):
        send(client, max_completion_tokens=room + 1)


def test_an_unknown_model_or_endpoint_is_not_found(client):
    with pytest.raises(openai.NotFoundError, match=r"helpers\.MODEL") as refused:
        send(client, model="gpt-4o")
    assert refused.value.code == "model_not_found"
    with pytest.raises(openai.NotFoundError, match="does not serve"):
        client.images.generate(prompt="a panda")
    assert helpers.MODEL in [model.id for model in client.models.list()]


def test_the_built_in_models_name_in_capitals_is_not_sent_to_a_host(client, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
    assert helpers.connect("SmolLM2-1.7B").base_url == client.base_url


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-9, 9) | st.sampled_from(["", "user", "text", "1"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["role", "content", "type", "1"]), inner)
    ),
    max_leaves=6,
)
parameters = st.sampled_from(["messages", "model", "stop", "seed", "n", "logit_bias", "stream_options", "top_p"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.dictionaries(parameters, json_values, max_size=2))
def test_any_request_is_refused_or_reaches_the_model(client, changes):
    with pytest.raises((openai.BadRequestError, openai.NotFoundError, NotRecorded)):
        send(client, **changes)

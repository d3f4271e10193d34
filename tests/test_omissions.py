"""A hosted server that takes every parameter and ignores it."""

import json

import pytest

import helpers
from helpers.model import spending
from helpers.model.omissions import FeatureIgnored
from tests.support.server import serving

TOOLS = [{"type": "function", "function": {"name": "paint"}}]


@pytest.fixture
def server(monkeypatch):
    state = {"requests": [], "tokens for tools": 0, "finish_reason": "stop"}

    def reply(path, headers, body):
        request = json.loads(body)
        state["requests"].append(request)
        choice = {"index": 0, "delta" if request.get("stream") else "message": {"content": "Hi"}}
        usage = {"prompt_tokens": 9 + state["tokens for tools"] * ("tools" in request)}
        answer = json.dumps({"choices": [choice | {"finish_reason": state["finish_reason"]}], "usage": usage})
        if request.get("stream"):
            return 200, {"Content-Type": "text/event-stream"}, f"data: {answer}\n\ndata: [DONE]\n\n".encode()
        return 200, {"Content-Type": "application/json"}, answer.encode()

    monkeypatch.setattr(spending, "ledger", spending.Ledger())
    with serving(reply) as address:
        monkeypatch.setenv("COURSE_MODEL", "plain")
        monkeypatch.setenv("OPENAI_BASE_URL", address)
        yield state


def ask(client=None, **options):
    create = (client or helpers.connect()).chat.completions.create
    return list(create(model="plain", messages=[{"role": "user", "content": "Hello"}], **options))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"logprobs": True}, "no logprobs"),
        ({"n": 2}, "ignored n=2"),
        ({"response_format": {"type": "json_object"}}, "not JSON: 'Hi'"),
        ({"tools": TOOLS, "tool_choice": "required"}, "ignored tool_choice"),
    ],
)
def test_an_ignored_parameter_is_named_and_not_paid_for_twice(server, stream, options, words):
    server["tokens for tools"] = 20
    with pytest.raises(FeatureIgnored, match=f"{words}.*doctor"):
        ask(stream=stream, **options)
    assert sum("Hello" in str(request) for request in server["requests"]) == 1


@pytest.mark.parametrize("stream", [False, True])
def test_dropped_tools_are_told_from_a_model_that_chose_to_answer(server, stream):
    with pytest.raises(FeatureIgnored, match="never showed the tools"):
        ask(tools=TOOLS, stream=stream)
    server |= {"tokens for tools": 20, "requests": []}
    client = helpers.connect()
    for _ in range(3):
        ask(client, tools=TOOLS, stream=stream)
    assert len(server["requests"]) == 3 + 2  # two probes, once


def test_json_that_was_cut_off_is_left_for_the_caller_to_see(server):
    server["finish_reason"] = "length"
    assert ask(response_format={"type": "json_object"})

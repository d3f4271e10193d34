"""The cheat sheet's code runs as printed, and its tables agree with the rules of the API."""

import json
import re
from pathlib import Path

import httpx2
import openai
import pytest
from openai.types.chat.completion_create_params import CompletionCreateParamsBase

import helpers
from helpers.model import chat_rules, staged
from helpers.model.recordings import NotRecorded
from helpers.model.transport import server_event

SHEET = (Path(__file__).parents[1] / "docs" / "cheat-sheet.md").read_text("utf-8")
HELLO = [{"role": "user", "content": "Hello"}]


def chat_reply(body, calls, rounds):
    chat_rules.validate(body)
    if body.get("stream"):
        deltas = [[{"delta": {"content": "Cold"}}], [{"delta": {"content": " today."}}], [{"delta": {}}], []]
        return httpx2.Response(200, content=b"".join(server_event(json.dumps({"choices": one})) for one in deltas))
    results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    message = {"content": '{"city": "Oslo"}' if "response_format" in body else " ".join(results) or "Cold."}
    if "tools" in body and len(results) < rounds * len(calls):
        numbered = enumerate(calls, len(results))
        message = {"tool_calls": [{"id": f"c{n}", "type": "function", "function": call} for n, call in numbered]}
    choice = {"message": {"role": "assistant"} | message, "finish_reason": "stop"}
    return httpx2.Response(200, json={"choices": [choice], "usage": {"total_tokens": 25}})


@pytest.fixture
def run_sheet(monkeypatch):
    """Runs the code on a scripted model, which makes `calls` in each of `rounds` and then repeats their results."""

    def run(calls, rounds=1):
        def server(request):
            if request.url.path.endswith("embeddings"):
                return httpx2.Response(200, json={"data": [{"embedding": [0.6, 0.8]}]})
            if request.url.path.endswith("moderations"):
                return httpx2.Response(200, json={"results": [{"flagged": False}]})
            return chat_reply(json.loads(request.read()), calls, rounds)

        client = openai.OpenAI(api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(server)))
        monkeypatch.setattr(openai, "OpenAI", client.with_options)
        monkeypatch.setenv("OPENAI_MODEL", helpers.BUILT_IN_MODEL)
        [code] = re.findall(r"```python\n(.*?)```", SHEET, re.DOTALL)
        exec(code, names := {"__name__": "sheet"})
        return names

    return run


OSLO = {"name": "Weather", "arguments": '{"city": "Oslo"}'}


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_code_makes_each_call_and_answers_a_good_and_a_bad_tool_call(run_sheet, capsys):
    names = run_sheet([OSLO, {"name": "Wether", "arguments": "{}"}])
    assert capsys.readouterr().out == "Cold. stop 25\nCold today.Oslo\n"
    assert (names["tokens"], names["vector"], names["flagged"]) == (7, [0.6, 0.8], False)
    assert names["reply"].content == """{"city": "Oslo", "celsius": -4} Error: KeyError('Wether')"""


def test_the_loop_gives_up_on_a_model_that_keeps_calling(run_sheet):
    with pytest.raises(RuntimeError, match="after 5 requests"):
        run_sheet([OSLO], rounds=5)


def test_each_parameter_exists_and_has_the_stated_range(client):
    first_cells = re.findall(r"^\| (`[a-z].*?) \|", SHEET, re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", "".join(first_cells))) <= CompletionCreateParamsBase.__annotations__.keys()
    ranges = [found.groups() for cell in first_cells if (found := re.fullmatch(r"(.*`) (-?\d) to (\d)", cell))]
    assert len(ranges) == 3
    for names, low, high in ranges:
        low, high = int(low), int(high)
        outcomes = {low: NotRecorded, high: NotRecorded} | dict.fromkeys(
            [low - 0.1, high + 0.1], openai.BadRequestError
        )
        for name in re.findall(r"\w+", names):
            for value, error in outcomes.items():
                with pytest.raises(error):
                    client.chat.completions.create(model=helpers.MODEL, messages=HELLO, **{name: value})


def test_each_refusal_is_listed_with_its_class_status_and_code(client):
    for sender, messages in [(client, HELLO * 1000), (staged.rate_limited(), HELLO), (staged.out_of_quota(), HELLO)]:
        with pytest.raises(openai.APIStatusError) as caught:
            sender.chat.completions.create(model=helpers.MODEL, messages=messages)
        assert re.search(rf"`{caught.typename}` {caught.value.status_code} \|.*`{caught.value.code}`", SHEET)
    assert all(hasattr(openai, name) for name in re.findall(r"`(\w+Error)`", SHEET))

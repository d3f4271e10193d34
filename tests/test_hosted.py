import json
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

import helpers
from helpers.errors import CourseError
from helpers.model import spending
from tests.support.kernel import kernel, text_of
from tests.support.lab import free_port
from tests.support.server import serving

KEY = "sk-test-0123456789abcdef"
HELLO = [{"role": "user", "content": "Hello"}]
USAGE = {"prompt_tokens": 1000, "completion_tokens": 1000, "total_tokens": 2000}
JSON = {"Content-Type": "application/json"}


@pytest.fixture
def received(monkeypatch):
    """The requests that reach a stand-in for a hosted gpt-5.5."""
    requests = []

    def reply(path, headers, body):
        request, key = json.loads(body), headers["Authorization"].removeprefix("Bearer ")
        requests.append(request)
        if key != KEY:
            return 401, JSON, json.dumps({"error": {"message": f"Incorrect key {key[:9]}***"}}).encode()
        if request.get("user") == "echo":
            return 400, JSON, json.dumps({"error": {"message": f"No access for {key}"}}).encode()
        if not request.get("stream"):
            choice = {"index": 0, "message": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop"}
            return 200, JSON, json.dumps({"choices": [choice], "usage": USAGE}).encode()
        chunks = [{"choices": [{"index": 0, "delta": {"content": "你好\u2028"}}]}]
        chunks += [{"choices": [], "usage": USAGE}] * request["stream_options"]["include_usage"]
        events = [*(json.dumps(chunk, ensure_ascii=False) for chunk in chunks), "[DONE]"]
        return 200, {"Content-Type": "text/event-stream"}, "".join(f"data: {data}\n\n" for data in events).encode()

    monkeypatch.setattr(spending, "ledger", spending.Ledger())
    with serving(reply) as address:
        monkeypatch.setenv("COURSE_MODEL", "gpt-5.5")
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield requests


def ask(client=None, **options):
    return (client or helpers.connect()).chat.completions.create(
        **{"model": helpers.MODEL, "messages": HELLO} | options
    )


def test_a_key_alone_turns_on_no_paid_call(received, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "")
    with pytest.raises(openai.NotFoundError):
        ask(model="gpt-5.5")
    assert (helpers.MODEL, received) == ("smollm2-1.7b", [])


def test_requests_go_as_written_with_the_set_fields_added(received, monkeypatch):
    monkeypatch.setenv("COURSE_EXTRA_BODY", '{"reasoning_effort": "none", "temperature": 1}')
    assert helpers.origin(ask(temperature=0, seed=0)) == "hosted"
    assert received == [
        {"model": "gpt-5.5", "messages": HELLO, "temperature": 0, "seed": 0, "reasoning_effort": "none"}
    ]
    assert spending.ledger.dollars == pytest.approx(spending.cost("gpt-5.5", 1000, 1000))


def test_the_set_reasoning_effort_reaches_the_responses_api_in_its_own_spelling(received, monkeypatch):
    monkeypatch.setenv("COURSE_EXTRA_BODY", '{"reasoning_effort": "none"}')
    helpers.connect().responses.with_raw_response.create(model="gpt-5.5", input="Hello")
    assert received == [{"model": "gpt-5.5", "input": "Hello", "reasoning": {"effort": "none"}}]


def test_a_stream_is_metered_without_a_chunk_that_was_not_asked_for(received):
    assert [chunk.choices[0].delta.content for chunk in ask(stream=True)] == ["你好\u2028"]
    assert list(ask(stream=True, stream_options={"include_usage": True}))[-1].usage.total_tokens == 2000
    assert spending.ledger.output_tokens == 2000


@pytest.mark.parametrize("model", ["gpt-5.5", "a-model-with-no-price"])
@pytest.mark.parametrize("threads", [1, 8])
def test_the_default_cap_stops_a_runaway_loop(received, monkeypatch, model, threads):
    monkeypatch.setenv("COURSE_MODEL", model)
    client = helpers.connect()
    with ThreadPoolExecutor(threads) as pool, pytest.raises(spending.SpendingCapReached, match="COURSE_SPENDING_CAP"):
        list(pool.map(lambda _: ask(client), range(100)))
    assert 0.7 < len(received) * spending.cost(model, 1000, 1000) < 1.05


def test_a_huge_paste_is_not_sent(received):
    with pytest.raises(spending.SpendingCapReached):
        ask(messages=[{"role": "user", "content": "word " * 2_000_000}])
    assert received == []


def test_an_error_that_quotes_the_key_is_shown_without_it(received):
    with pytest.raises(openai.BadRequestError, match="key hidden") as refused:
        ask(user="echo")
    assert KEY not in str(refused.value) + refused.value.response.text
    assert spending.ledger.dollars == pytest.approx(0)


def test_a_notebook_shows_the_spending_and_one_line_for_a_wrong_key_or_no_network(received, tmp_path):
    call = "helpers.connect().chat.completions.create(model=helpers.MODEL, messages=[]);"
    with kernel(tmp_path, allow_errors=True) as notebook:
        assert "hosted server. This kernel so far: 2,000 tokens" in text_of(notebook.run(f"import helpers, os\n{call}"))
        outputs = notebook.run(f"os.environ['OPENAI_API_KEY'] = 'sk-' + 'wrong' * 5\n{call}")
        assert "sk-wrong" not in json.dumps(outputs)
        [[line]] = [output.traceback for output in outputs if output.output_type == "error"]
        assert "401" in line
        assert "Correct OPENAI_API_KEY" in line
        nowhere = f"os.environ['OPENAI_BASE_URL'] = 'http://127.0.0.1:{free_port()}/v1'"
        assert "Check the network" in text_of(notebook.run(f"{nowhere}\n{call}"))


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""}, "needs a server"),
        ({"OPENAI_API_KEY": "“sk-abc”"}, "curly quote"),
        ({"OPENAI_BASE_URL": "localhost:1/v1"}, "must start with"),
        ({"COURSE_EXTRA_BODY": "reasoning=none"}, "JSON object"),
        ({"COURSE_SPENDING_CAP": "$5"}, "plain number"),
        ({"COURSE_SPENDING_CAP": "nan"}, "plain number"),
    ],
)
def test_a_bad_setting_names_its_fix(received, monkeypatch, variables, words):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(CourseError, match=words):
        ask()
    assert received == []


def test_the_window_of_a_hosted_model_is_looked_up_or_asked_for(monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "gpt-5-mini")
    assert helpers.CONTEXT_WINDOW == 400_000
    monkeypatch.setenv("COURSE_MODEL", "my-own")
    with pytest.raises(CourseError, match="COURSE_CONTEXT_WINDOW"):
        _ = helpers.CONTEXT_WINDOW
    monkeypatch.setenv("COURSE_CONTEXT_WINDOW", "8192")
    assert helpers.CONTEXT_WINDOW == 8192

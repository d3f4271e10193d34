import json

import pytest
from click.testing import CliRunner

from helpers.cli import main
from helpers.model import catalog, spending, weights
from tests.support.server import serving


def doctor():
    return CliRunner().invoke(main, ["doctor"])


@pytest.fixture
def plain_server(monkeypatch):
    """A server that chats, refuses to stream, and ignores every other parameter."""

    def reply(path, headers, body):
        status, answer = 200, {"choices": [{"message": {"content": "Hi"}}], "usage": {"prompt_tokens": 9}}
        if headers["Authorization"] != "Bearer right":
            status = 401
        elif json.loads(body).get("stream") or not path.endswith("completions"):
            status, answer = 400, {"error": {"message": "not here"}}
        return status, {"Content-Type": "application/json"}, json.dumps(answer).encode()

    monkeypatch.setattr(spending, "ledger", spending.Ledger())
    with serving(reply) as address:
        monkeypatch.setenv("COURSE_MODEL", "plain")
        monkeypatch.setenv("OPENAI_BASE_URL", address)
        yield


def test_a_missing_model_is_no_problem_but_a_damaged_one_is():
    healthy = doctor()
    assert (healthy.exit_code, "is not installed" in healthy.output) == (0, True)
    file = weights.path(catalog.DEFAULT)
    file.parent.mkdir(parents=True)
    file.write_text("broken")
    file.with_suffix(".sha256").write_text("0")
    damaged = doctor()
    assert (damaged.exit_code, "PROBLEM  chat model" in damaged.output) == (1, True)


def test_refused_and_ignored_features_are_named_with_their_sections(plain_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "right")
    said = doctor().output
    assert "has      chat" in said
    assert "PROBLEM  context window: The context window of plain is unknown" in said
    assert "streaming: refused with 400: not here\n           affects 00 Start here: The same call, streamed" in said
    for ignored in ("logprobs", "tools", "strict schemas", "several choices"):
        assert f"lacks    {ignored}: accepted, but" in said


def test_a_wrong_key_is_one_problem(plain_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    result = doctor()
    assert (result.exit_code, result.output.count("refused your key")) == (1, 1)

import subprocess
import sys

import pytest
from click.testing import CliRunner

import helpers
from helpers import settings
from helpers.cli import main
from helpers.errors import CourseError
from helpers.model import catalog, origins
from tests.support.lab import free_port

PAINT = {"type": "function", "function": {"name": "paint", "parameters": {"type": "object", "properties": {}}}}


@pytest.fixture(scope="module")
def printed(tiny_home):
    """The settings that a running `llm-course serve` printed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_HOME", str(tiny_home))
        patch.setenv("COURSE_MODEL", catalog.TINY.name)
        command = [sys.executable, "-m", "helpers.cli", "serve", f"--port={free_port()}"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    with server:
        try:
            yield dict(line.strip().split("=") for line in [server.stdout.readline() for _ in range(3)][1:])
        finally:
            server.kill()


@pytest.fixture(autouse=True)
def learner(printed, isolated, monkeypatch):
    for name, value in (printed | {"COURSE_MODEL": catalog.TINY.name, "COURSE_ANSWERS": "auto"}).items():
        monkeypatch.setenv(name, value)


def ask(**options):
    messages = [{"role": "user", "content": "Hello"}]
    return helpers.connect().chat.completions.create(
        model=helpers.MODEL, messages=messages, max_completion_tokens=24, **options
    )


def test_a_learner_with_no_model_gets_words_and_calls_and_starts_no_engine():
    assert "".join(chunk.choices[0].delta.content or "" for chunk in ask(stream=True, temperature=0))
    forced = ask(tools=[PAINT], tool_choice={"type": "function", "function": {"name": "paint"}}, temperature=0)
    assert forced.choices[0].message.tool_calls[0].function.name == "paint"
    assert "class's server" in origins.describe(helpers.origin(forced), helpers.MODEL)
    assert not settings.home().exists()


def test_the_doctor_names_the_server(printed):
    assert f"is served at {printed['COURSE_ENGINE_URL']}" in CliRunner().invoke(main, ["doctor"]).output


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("COURSE_ENGINE_KEY", "wrong", "refused your key"),
        ("COURSE_ENGINE_KEY", "", "set COURSE_ENGINE_KEY too"),
        ("COURSE_ENGINE_URL", "127.0.0.1", "must be the address"),
        ("COURSE_ENGINE_URL", "http://127.0.0.1:{unused}", "did not answer"),
        ("COURSE_MODEL", "", "runs smollm2-135m, not smollm2-1.7b"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, name, value, words):
    monkeypatch.setenv(name, value.format(unused=free_port()))
    with pytest.raises(CourseError, match=words):
        ask()


def test_a_second_server_on_the_same_port_says_so(printed, tiny_home, monkeypatch):
    monkeypatch.setenv("COURSE_HOME", str(tiny_home))
    command = [sys.executable, "-m", "helpers.cli", "serve", "--port", printed["COURSE_ENGINE_URL"].rpartition(":")[2]]
    assert "Choose another --port" in subprocess.run(command, capture_output=True, text=True, timeout=120).stderr

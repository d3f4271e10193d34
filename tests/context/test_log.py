import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from openai.types.chat import ChatCompletionMessage

from helpers.context import Log
from helpers.context.log import SCHEMA_VERSION
from helpers.errors import CourseError, InputError

HELLO = {"role": "user", "content": "Hello"}
RESPONSE = SimpleNamespace(model="m", usage=SimpleNamespace(prompt_tokens=30, completion_tokens=4))
WRITER = """
import sys
from helpers.context import Log

print(flush=True)
input()
log = Log(sys.argv[1])
for turn in range(40):
    log.append("shared", [{"role": role, "content": f"{sys.argv[2]} {turn}"} for role in ("user", "assistant")])
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "对话 log.db"


def test_everything_is_there_for_the_next_reader(path):
    name = "x'); DROP TABLE messages; --"
    odd = {"role": "user", "content": "你好 \ud83d \0 \\ud83d '"}
    log = Log(path)
    log.append(name, [odd, ChatCompletionMessage(role="assistant", content="Hi")], RESPONSE)
    log.append("other", [HELLO])
    log.record_usage(name, SimpleNamespace(model="m", usage=None), "summary")
    log.save_vectors("e", {"猫": np.array([0.5, 1])})
    log.save_state(name, "mood", {"now": "calm"})

    again = Log(path)
    assert again.history(name) == [odd, {"role": "assistant", "content": "Hi"}]
    assert again.history(name, start=1) == again.history(name)[1:]
    assert again.conversations() == [name, "other"]
    assert [tuple(row.values()) for row in again.usage(name)] == [("chat", "m", 30, 4), ("summary", "m", None, None)]
    assert {text: list(v) for text, v in again.vectors("e", ["猫", "dog"]).items()} == {"猫": [0.5, 1]}
    assert again.vectors("another model", ["猫"]) == {}
    assert (again.state(name, "mood"), again.state("other", "mood", 0)) == ({"now": "calm"}, 0)
    assert list(path.parent.glob("*.db*")) == [path]


def test_two_processes_create_and_write_one_file(path):
    command = [sys.executable, "-c", WRITER, str(path)]
    writers = [subprocess.Popen([*command, name], stdin=subprocess.PIPE, stdout=subprocess.PIPE) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate()
        assert writer.returncode == 0
    texts = [message["content"] for message in Log(path).history("shared")]
    assert texts[::2] == texts[1::2]  # no turn was split
    for name in "ab":
        assert [text for text in texts[::2] if text[0] == name] == [f"{name} {turn}" for turn in range(40)]


@pytest.mark.parametrize(
    ("messages", "response", "words"),
    [
        ([HELLO, {"role": "user"}], None, "Message 1"),
        (HELLO, None, "in brackets"),
        ([HELLO | {"extra": {1}}], None, "Only JSON"),
        ([HELLO], RESPONSE.usage, "whole response"),
    ],
)
def test_a_bad_turn_saves_nothing(path, messages, response, words):
    with pytest.raises(InputError, match=words):
        Log(path).append("main", messages, response)
    assert Log(path).history("main") == []


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("prepare", "words"),
    [
        (lambda path: path.write_text("my diary " * 50), "not a database"),
        (lambda path: sql(path, "CREATE TABLE shop (a)"), "another program's database"),
        (lambda path: sql(Log(path).path, f"PRAGMA user_version = {SCHEMA_VERSION + 1}"), "schema version 2"),
    ],
)
def test_a_file_that_is_not_ours_is_left_alone(path, prepare, words):
    prepare(path)
    before = path.read_bytes()
    with pytest.raises(CourseError, match=words):
        Log(path)
    assert path.read_bytes() == before


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(CourseError, match="folder exists"):
        Log(tmp_path / "nowhere" / "log.db")

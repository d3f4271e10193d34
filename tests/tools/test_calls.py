import datetime
import json
import sqlite3
import threading
from typing import Literal

import numpy as np
import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import tools
from helpers.errors import InputError
from helpers.model import schemas
from helpers.model.recordings import NotRecorded


class Guest(pydantic.BaseModel):
    name: str
    age: int | None = None


def book(day: datetime.date, guest: Guest, room: Literal["single", "double"] = "single"):
    """Book a room.

    Args:
        day: The first night.
    """
    return f"{day.year} {guest.name} {room}"


def run(function, arguments="{}", name="tool", **options):
    return tools.run_call(
        {"id": "c1", "function": {"name": name, "arguments": arguments}}, {"tool": function}, **options
    )


def offered(parameters):
    return [{"type": "function", "function": {"name": "tool", "parameters": parameters}}]


def test_a_definition_comes_from_the_signature_and_the_docstring():
    definition = tools.describe(book)["function"]
    assert (definition["name"], definition["description"]) == ("book", "Book a room.")
    parameters = definition["parameters"]
    assert parameters["required"] == ["day", "guest"]
    assert parameters["properties"]["day"] == {"type": "string", "format": "date", "description": "The first night."}
    assert parameters["properties"]["room"]["enum"] == ["single", "double"]


def test_a_strict_definition_passes_strict_mode_at_every_level():
    assert schemas.strict_problems(tools.describe(book)["function"]["parameters"])
    assert not schemas.strict_problems(tools.describe(book, strict=True)["function"]["parameters"])


def undocumented(city: str): ...
def untyped(city):
    """Doc."""


def starred(*cities: str):
    """Doc."""


def opaque(lock: threading.Thread):
    """Doc."""


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (undocumented, "docstring"),
        (untyped, "city: str"),
        (starred, "by name"),
        (opaque, "JSON"),
        (lambda: 1, "def"),
        ("book", "def"),
    ],
)
def test_what_cannot_be_described_says_why(function, words):
    with pytest.raises(InputError, match=words):
        tools.describe(function)


def test_arguments_arrive_as_the_annotated_types():
    assert run(book, '{"day": "2027-03-01", "guest": {"name": "李"}}').content == "2027 李 single"
    assert "Bad argument day" in run(book, '{"day": "soon", "guest": {"name": "李"}}').content


@pytest.mark.parametrize(
    "arguments",
    [
        '{"city":',
        "[]",
        "null",
        '"Oslo"',
        '{"city": NaN}',
        '{"city": 1e999}',
        "[" * 50_000,
        '{"city": %s}' % ("9" * 5000),
        " " + "x" * 10**6,
    ],
    ids=lambda text: text[:14],
)
def test_bad_arguments_never_run_the_tool(arguments):
    ran = []
    result = run(lambda city=None: ran.append(city), arguments)
    assert (result.failed, ran) == (True, [])
    assert result.content.startswith("Error: The arguments")


@pytest.mark.parametrize("arguments", ["", " ", None])
def test_empty_arguments_mean_none(arguments):
    assert run(lambda: "ran", arguments).message == {"role": "tool", "tool_call_id": "c1", "content": "ran"}


def test_an_unknown_tool_gets_the_valid_names():
    assert run(print, name="get_wether").content.endswith("The tools are: tool.")


def test_the_definition_is_enforced_and_hides_other_parameters():
    definitions = offered({"type": "object", "properties": {"top_k": {"type": "integer", "maximum": 5}}})

    def search(top_k=1, admin=False):
        return [top_k, admin]

    assert run(search, '{"top_k": 5}', tools=definitions).content == "[5, false]"
    assert "At top_k" in run(search, '{"top_k": 6}', tools=definitions).content
    assert "'admin' was unexpected" in run(search, '{"admin": true}', tools=definitions).content


@pytest.mark.parametrize(
    ("value", "content"),
    [
        (None, "null"),
        ({"城": 1}, '{"城": 1}'),
        (np.arange(2), "[0, 1]"),
        (datetime.date(2027, 1, 2), '"2027-01-02"'),
        (Guest(name="a"), '{"name": "a", "age": null}'),
        ("hi \ud83d", "hi \ufffd"),
    ],
)
def test_results_become_text(value, content):
    assert run(lambda: value).content == content


@pytest.mark.parametrize(
    ("tool", "words"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: __import__("sys").exit(), "SystemExit"),
        (lambda: "x" * 10**6, "longer than"),
        (lambda: (n for n in iter(int, 1)), "Error"),
        (lambda: iter(int, 1), "Error"),
    ],
)
def test_a_failing_tool_becomes_an_error_result(tool, words):
    result = run(tool)
    assert result.failed
    assert words in result.content


def test_a_tool_that_hangs_is_given_up():
    release = threading.Event()
    assert "no result in 0.05 seconds" in run(release.wait, seconds=0.05).content
    release.set()


def test_a_tool_can_stay_in_the_callers_thread():
    database = sqlite3.connect(":memory:")
    assert run(lambda: database.execute("select 7").fetchall(), seconds=None).content == "[[7]]"
    database.close()


def test_an_async_tool_is_awaited():
    async def tool():
        return "done"

    assert run(tool).content == "done"


def test_a_missing_model_is_the_learners_to_hear_of():
    def tool():
        raise NotRecorded("download it")

    with pytest.raises(NotRecorded):
        run(tool)


def test_nothing_runs_without_confirmation():
    sent = []
    for amount in (5, 500):
        result = run(
            lambda amount: sent.append(amount),
            json.dumps({"amount": amount}),
            confirm=lambda name, arguments: arguments["amount"] < 100,
        )
    assert sent == [5]
    assert "declined" in result.content


@given(
    st.text()
    | st.dictionaries(st.sampled_from(["day", "guest", "room"]), st.none() | st.text() | st.floats()).map(json.dumps)
)
def test_any_arguments_get_a_result_that_can_be_sent(arguments):
    result = run(book, arguments)
    assert result.failed
    assert result.content.encode().startswith(b"Error")

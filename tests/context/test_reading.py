import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers.context import read_messages, samples
from helpers.errors import InputError

TRIP = [*samples.trip(), {"role": "user", "content": 'a\u2028b ] } , "messages": ['}]
HI = '{"role": "user", "content": "Hi"}'


def read(folder, text):
    path = folder / "chat.json"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_messages(path)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(TRIP),
        json.dumps(TRIP, indent=2, ensure_ascii=False),
        json.dumps({"title": "messages", "tags": [1], "messages": TRIP, "model": "m"}, indent=1),
        "\ufeff" + "\r\n\r\n".join(json.dumps(message, ensure_ascii=False) for message in TRIP) + "\r\n",
    ],
    ids=["list", "indented", "wrapped", "lines"],
)
def test_every_form_gives_the_same_messages(tmp_path, text):
    assert read(tmp_path, text) == TRIP


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{HI}\n\n{{'role': 'user'}}", "line 3: this is not JSON"),
        (f'{HI}\n{{"role": "bot", "content": "x"}}', "line 2: .* role is 'bot'"),
        (f'[\n{HI},\n\n{{"role": "user"}}\n]', "line 4: .* no content"),
        (f'{{"messages": [\n{HI},\n"Hello"]}}', "line 3: .* must look like"),
        (f'{HI}\n{{"role": "tool", "content": "x"}}', "line 2: .* tool_call_id"),
        ('{"role": "assistant", "tool_calls": [{"id": "c"}]}', "line 1: .* name and arguments"),
        ('{"role": "user", "content": [{"type": "image_url"}]}', "line 1: .* text parts"),
        (f'{{"messages": [{HI}]}}\n{{"messages": [{HI}]}}', "line 2: a second conversation"),
        (" \n", "holds no messages"),
        ("[" * 100_000, "nested too deeply"),
        (HI.encode("utf-16"), "not UTF-8"),
    ],
    ids=range(11),
)
def test_a_bad_file_gets_the_line_and_the_cause(tmp_path, text, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([HI, *"[]{},:\n", '"messages"', "null", '{"role": []}']), max_size=8).map("".join))
def test_any_text_gives_messages_or_a_clear_error(tmp_path, text):
    try:
        assert read(tmp_path, text) == [json.loads(HI)] * text.count(HI)
    except InputError as error:
        assert str(error).startswith("chat.json")

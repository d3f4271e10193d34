import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage

from helpers import tokens
from helpers.errors import InputError
from helpers.tokens import bpe, encoding
from helpers.tokens.pieces import LongText, pieces

REFERENCE = Path(__file__).parents[2] / "shared" / "reference" / "prompt_tokens.jsonl"
texts = st.lists(
    st.sampled_from(["我爱熊猫", "👨‍👩‍👧", " the", "\n", "\ufffd", "<|endoftext|>"]) | st.text(max_size=5)
).map("".join)
vocabularies = st.sampled_from(["o200k_base", "cl100k_base", "r50k_base"])


@pytest.mark.skipif(not REFERENCE.exists(), reason="needs the reference counts beside the checkout")
def test_counts_equal_openais_own():
    cases = [json.loads(line) for line in REFERENCE.read_text("utf-8").splitlines()]
    cases = [case for case in cases if "tools" not in case["request"]]
    assert len(cases) == 54
    for case in cases:
        counted = tokens.count_messages(case["request"]["messages"], case["model"])
        assert (counted, counted.reason) == (case["prompt_tokens"], ""), case["id"]


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("你好世界", "o200k_base", 2),
        ("人工智能", "o200k_base", 2),
        ("tiktoken", "o200k_base", 3),
        ("你好世界", "cl100k_base", 5),
        ("你好世界", "smollm2", 9),
        ("Stop at <|endoftext|> please", "o200k_base", 10),
        ("<|im_end|>", "smollm2", 7),
        ("", "r50k_base", 0),
    ],
)
def test_known_counts(text, name, expected):
    assert tokens.count(text, name) == expected


@pytest.mark.parametrize("name", encoding.NAMES)
def test_a_lone_surrogate_counts_as_a_replacement_character(name):
    assert tokens.count("hi \ud83d", name) == tokens.count("hi \ufffd", name)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((" " * 1_000_000,), "blanks in a row"),
        (("x" * 20_000_001,), "in parts"),
        ((None,), "must be a string"),
        (("hi", "o200k"), "Did you mean 'o200k_base'"),
    ],
    ids=["blanks", "huge", "none", "misspelt"],
)
def test_bad_input_names_the_fix(arguments, words):
    with pytest.raises(InputError, match=words):
        tokens.count(*arguments)


def test_a_cut_drops_half_a_character():
    assert tokens.truncate("我爱熊猫", 4, "cl100k_base") == "我爱"


@given(texts, st.integers(0, 30), vocabularies)
def test_a_cut_is_a_prefix_that_grows_to_the_whole_text(text, limit, name):
    assert text.startswith(tokens.truncate(text, limit + 1, name))
    assert tokens.truncate(text, limit + 1, name).startswith(tokens.truncate(text, limit, name))
    assert tokens.truncate(text, tokens.count(text, name), name) == text


@given(texts, vocabularies, st.integers(1, 40))
def test_pages_of_pieces_hold_every_token_once_and_break_no_character(text, name, size):
    ids = tokens.encode(text, name)
    pages = [LongText(text).excerpt(name, start, start + size) for start in range(0, len(text.encode()), size)]
    assert [token for page in pages for token in page] == ids
    assert "".join(piece.text for page in pages for piece in pieces(page, name)) == text


@pytest.mark.parametrize("name", encoding.NAMES)
def test_an_emoji_of_many_characters_is_one_piece(name):
    assert [piece.text for piece in pieces(tokens.encode("👨‍👩‍👧‍👦", name), name)] == ["👨‍👩‍👧‍👦"]


@given(st.text("ab 熊", max_size=40))
def test_each_merge_shortens_the_text_and_loses_nothing(text):
    steps = bpe.train(text, 10)
    assert {"".join(step.tokens) for step in steps} == {text}
    sizes = [len(step.tokens) for step in steps]
    assert sizes == sorted(set(sizes), reverse=True)


@pytest.mark.parametrize("model", ["gpt-4.1", "smollm2-1.7b"])
def test_content_that_is_no_string_is_counted(model):
    def count(message):
        return tokens.count_messages([message], model)

    def call(arguments):
        function = {"name": "get_weather", "arguments": arguments}
        return {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "1", "type": "function", "function": function}],
        }

    plain = count({"role": "assistant", "content": "Hello there"})
    assert count({"role": "assistant", "content": [{"type": "text", "text": "Hello there"}]}) == plain
    assert count(ChatCompletionMessage(role="assistant", content="Hello there")) == plain
    assert count(call('{"city": "Paris"}')) > count(call("{}")) > count({"role": "assistant", "content": None})


def test_an_unknown_model_gets_an_estimate_that_names_its_vocabulary():
    counted = tokens.count_messages([{"role": "user", "content": "Hi"}], "gpt-6-sol")
    assert "estimate" in repr(counted)
    assert "o200k_base" in counted.reason
    assert json.dumps(counted) == f"{counted}" == "7"


@pytest.mark.parametrize("messages", ["Hi", ["Hi"], [{"content": "Hi"}], [{"role": "user", "content": 5}]])
def test_malformed_messages_are_refused(messages):
    with pytest.raises(InputError, match="must"):
        tokens.count_messages(messages, "gpt-5")


def test_importing_helpers_is_light_and_makes_tiktoken_work_offline(tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    program = """
import socket, sys
socket.socket.connect = socket.getaddrinfo = None
import helpers, tiktoken
print([name for name in ("openai", "pandas", "matplotlib", "xllamacpp", "numpy") if name in sys.modules])
print([len(tiktoken.get_encoding(name).encode("你好世界")) for name in ("o200k_base", "cl100k_base", "r50k_base")])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).splitlines() == ["[]", "[2, 5, 8]"]

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import languages, sentences

texts = st.lists(st.sampled_from([*'.!?。！”" \n)1', "word", "你好", "Dr", "x" * 150]), max_size=30).map("".join)


@pytest.mark.parametrize(
    "expected",
    [
        ["Hello! ", "It costs 3.14 euros. ", "Fine?"],
        ["你好。", "他说：“好！”", "再见"],
        ["Ask Dr. Li, e.g. by phone. ", "Then wait."],
        ["Steps:\n", "1. Mix.\n", "2. Bake."],
        ['\n\nShe said "no." ', "Really?! ", "Yes... ", "ok"],
        [],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences.split("".join(expected)) == expected


@given(texts, st.lists(st.integers(0, 500)))
def test_any_streaming_gives_the_same_sentences_and_loses_nothing(text, cuts):
    pieces = [text[start:stop] for start, stop in pairwise([0, *sorted(cuts), None])]
    found = list(sentences.stream(pieces))
    assert found == sentences.split(text)
    assert "".join(found) == text
    assert all(0 < len(sentence) <= sentences.LONGEST for sentence in found)


def test_a_sentence_comes_before_the_rest_is_read():
    pieces = iter(["One", ".", " Two", " three."])
    assert next(sentences.stream(pieces)) == "One. "
    assert list(pieces) == [" three."]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("What should I cook tonight?", "English"),
        ("Python 怎么排序列表？", "Chinese"),
        ("¿Qué puedo cocinar esta noche?", "Spanish"),
        ("thanks!", "English"),
        ("こんにちは", "Japanese"),
        *[(text, None) for text in ("", "ok", "pizza", "12345", "🙂", "\ud83d")],
    ],
)
def test_a_language_is_named_only_when_the_text_shows_it(text, language):
    assert languages.detect(text) == language

from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from helpers.tokens import encoding
from helpers.tokens.pieces import LongText

parts = ["end. Then", "a, b", "s. ", ". a", "'s", "\n", "  ", "熊猫", "。", "，", "12", ",", "/", "x" * 1001]
texts = st.lists(st.sampled_from(parts) | st.text(max_size=4), max_size=30).map("".join)


@given(texts, st.sampled_from(encoding.NAMES))
def test_encoding_by_blocks_gives_the_same_tokens(text, name):
    with patch("helpers.tokens.pieces.BLOCK_CHARACTERS", 1):
        blocks, ids = LongText(text), encoding.encode(text, name)
        assert blocks.excerpt(name, 0, len(text.encode())) == ids
        assert blocks.count(name) == len(ids)


@given(
    texts,
    st.lists(st.tuples(st.integers(0, 60), st.integers(0, 9), texts), max_size=4),
    st.sampled_from(encoding.NAMES),
)
def test_an_edited_text_has_the_tokens_of_a_new_one(text, edits, name):
    with patch("helpers.tokens.pieces.BLOCK_CHARACTERS", 2):
        blocks = LongText(text)
        for place, removed, typed in edits:
            text = text[:place] + typed[:9] + text[place + removed :]
            blocks.change_to(text)
            assert blocks.excerpt(name, 0, len(text.encode())) == encoding.encode(text, name)


def test_typing_encodes_only_the_block_around_it():
    text = "".join(f"{number}," for number in range(20_000))
    blocks = LongText(text)
    blocks.count("o200k_base")
    with patch.object(encoding, "encode", wraps=encoding.encode) as encode:
        for keys in range(1, 40):
            blocks.change_to(text[:700] + "x" * keys + text[700:])
            blocks.count("o200k_base")
    assert sum(len(call.args[0]) for call in encode.call_args_list) < 40 * 1000


@given(st.integers(50, 900), st.sampled_from(encoding.NAMES))
def test_the_pages_of_a_long_text_join_up(size, name):
    text = "我爱熊猫, and 🐼 too. Yes，熊猫。" * 150
    whole = LongText(text)
    pages = [whole.excerpt(name, start, start + size) for start in range(0, len(text.encode()), size)]
    assert [token for page in pages for token in page] == encoding.encode(text, name)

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


@given(st.integers(50, 900), st.sampled_from(encoding.NAMES))
def test_the_pages_of_a_long_text_join_up(size, name):
    text = "我爱熊猫, and 🐼 too. Yes，熊猫。" * 150
    pages = [LongText(text).excerpt(name, start, start + size) for start in range(0, len(text.encode()), size)]
    assert [token for page in pages for token in page] == encoding.encode(text, name)

from hypothesis import given
from hypothesis import strategies as st

from helpers.tokens import encoding
from helpers.tokens.pieces import encode_edited, excerpt

parts = ["end. Then", "a, b", "s. ", ". a", "'s", "\n", "  ", "熊猫", "12", "/", "x" * 1001]
texts = st.lists(st.sampled_from(parts) | st.text(max_size=4), max_size=30).map("".join)


@given(texts, st.sampled_from(encoding.NAMES))
def test_encoding_by_clauses_gives_the_same_tokens(text, name):
    assert encode_edited(text, name) == encoding.encode(text, name)


@given(st.integers(50, 900), st.sampled_from(encoding.NAMES))
def test_the_pages_of_a_long_text_join_up(size, name):
    text = "我爱熊猫, and 🐼 too. " * 150
    ids = encoding.encode(text, name)
    starts = range(0, len(text.encode()), size)
    assert [token for start in starts for token in excerpt(ids, name, start, start + size)] == ids

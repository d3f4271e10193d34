from hypothesis import given
from hypothesis import strategies as st

from helpers.widgets.paged_text import LONG_PASTE, MAX_CHARACTERS, PagedText
from helpers.widgets.token_explorer import TokenExplorer

ARTICLE = "".join(f"Line {number} 我爱熊猫 🐼{'x' * (number % 40)}\n" for number in range(200))


@given(st.lists(st.tuples(st.integers(1, 99), st.sampled_from([135, 180, 540]), st.text(max_size=300)), max_size=5))
def test_an_edit_changes_only_its_page_which_is_the_one_drawn(edits):
    text = PagedText(ARTICLE, 180)
    for page, size, typed in edits:
        whole = text.value
        text.page.value = page
        text.resize_pages(size)
        shown = text.page_box.value
        assert text.value == whole
        assert whole.encode()[slice(*text.page_range)].decode(errors="ignore") in shown
        text.page_box.value = f"{shown}\ue123{typed}"
        assert text.value.replace(f"{shown}\ue123{typed}", shown) == whole
        assert text.page_box.value == f"{shown}\ue123{typed}"
        text.page_box.value = shown + typed


def test_the_box_is_never_emptied_under_someone_who_is_typing():
    text = PagedText("a" * LONG_PASTE, 180)
    text.box.value += " and more"
    assert text.box.value == text.value == "a" * LONG_PASTE + " and more"
    assert text.page.value == text.page.max


def test_the_same_long_text_can_be_pasted_again_after_an_edit():
    text = PagedText(ARTICLE, 180)
    text.page_box.value = ""
    assert len(text.value) < len(ARTICLE)
    text.box.value = ARTICLE
    assert (text.value, text.box.value) == (ARTICLE, "")
    assert text.page_box.value.startswith("Line 0")


def test_a_text_over_the_limit_stays_in_the_box_to_be_shortened():
    widget = TokenExplorer("a " * MAX_CHARACTERS)
    assert "Shorten it" in widget.picture()
    assert widget.text.box.value == "a " * MAX_CHARACTERS


def test_each_key_draws_once_even_when_it_turns_the_page():
    widget, drawn = TokenExplorer(ARTICLE), []
    widget.view.observe(lambda change: drawn.append(change.new), "value")
    widget.text.page_box.value += "zebra"
    [body] = drawn
    assert f"{len(ARTICLE) + 5:,} characters" in body and "Page 2 of" in body

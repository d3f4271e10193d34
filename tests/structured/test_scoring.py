import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import structured
from helpers.errors import InputError


def test_a_missing_key_is_wrong_even_where_null_is_right():
    truth = [{"name": "王明", "phone": None}] * 4
    extracted = [truth[0] | {"age": 3}, {"name": "王明"}, {}, {"name": "Wang Ming", "phone": "null"}]
    assert structured.field_accuracy(extracted, truth) == {"name": 0.5, "phone": 0.25}
    assert structured.field_accuracy([], []) == {}


def test_lists_that_are_out_of_step_are_refused():
    with pytest.raises(InputError, match="0 extracted records for 1"):
        structured.field_accuracy([], [{"name": "A"}])


@given(st.dictionaries(st.text("ab", min_size=1, max_size=3), st.floats(0.001, 1)), st.text("ab", max_size=2))
def test_masking_keeps_the_odds_between_the_tokens_that_fit(probabilities, written):
    masked = structured.mask_tokens(probabilities, written, ["aab", "ba"])
    assert masked.keys() == {token for token in probabilities if written + token in ("a", "aa", "aab", "b", "ba")}
    assert sum(masked.values()) == pytest.approx(1 if masked else 0)
    assert len({round(probabilities[token] / masked[token], 9) for token in masked}) <= 1


def test_the_samples_cover_both_languages_and_their_answers_are_in_the_text():
    feedback = structured.sample_feedback()
    assert len({sample["text"] for sample in feedback}) >= 20
    assert len({(sample["kind"], sample["language"]) for sample in feedback}) == 3 * 2
    for note in structured.sample_contacts():
        assert all(value is None or value in note["text"] for value in note.values())

import json
import re

import pytest

from helpers import structured
from helpers.model import schemas
from helpers.structured.samples import FEEDBACK_PROMPT, FEEDBACK_SCHEMA, VAGUE_PROMPT
from tests.support.rerun import cells_that_change_when_run_again

HELD_TO_THE_SCHEMA = ("strict schema", "forced call")
PROMPTED_FEEDBACK = "results[(results['way'] == 'prompt only') & (results['kind'] == 'feedback')]"


def printed_json(lesson, cell):
    text = lesson.output(cell)
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]


def failures(lesson, way, test):
    return lesson.value(f"results[(results['way'] == {way!r}) & ~results[{test!r}]]['why'].tolist()")


def test_prose_is_right_and_of_no_use(lesson):
    assert re.search("negative|dissatisf|unhappy|frustrat|disappoint", lesson.output("prose").lower())
    assert "Tell the manager: False" in lesson.output("prose")


def test_a_prompt_works_for_feedback_and_a_question_needs_json_mode(lesson):
    assert printed_json(lesson, "ask")["sentiment"] == "negative"
    assert "JSONDecodeError" in lesson.output("question-breaks")
    assert printed_json(lesson, "json-mode")


@pytest.mark.quoted
def test_json_mode_makes_up_the_opening_hours(lesson):
    assert "closed on Sundays" in printed_json(lesson, "json-mode")["summary"]


def test_a_vague_prompt_gets_the_right_keys_only_from_a_schema(lesson):
    assert "sentiment" not in printed_json(lesson, "vague")
    for cell in ("strict", "forced-call"):
        assert not schemas.violations(FEEDBACK_SCHEMA, printed_json(lesson, cell))


def test_an_open_inner_object_is_refused_by_its_path(lesson):
    assert re.search(r"400 .*properties\.address.*additionalProperties", lesson.output("strict-refusal"))


def test_the_widget_asks_what_the_lesson_asks(lesson):
    assert lesson.value("ways") == structured.four_ways(FEEDBACK_SCHEMA, "feedback")
    assert lesson.value("(prompt, vague_prompt)") == (FEEDBACK_PROMPT, VAGUE_PROMPT)


def test_only_the_cap_breaks_the_syntax_once_it_is_enforced(lesson):
    assert lesson.value("results['way'].value_counts().tolist()") == [20] * 4
    assert any("not JSON" in why for why in failures(lesson, "prompt only", "valid JSON"))
    for way in ("JSON mode", *HELD_TO_THE_SCHEMA):
        assert all("cut off" in why for why in failures(lesson, way, "valid JSON"))


def test_only_a_schema_holds_the_shape_and_nothing_holds_the_values(lesson):
    scores = lesson.value("scores.to_dict()")
    assert scores["right shape"]["JSON mode"] < scores["valid JSON"]["JSON mode"]
    for way in HELD_TO_THE_SCHEMA:
        assert scores["right shape"][way] == scores["valid JSON"][way] >= 16
    assert max(scores["right value"].values()) <= 17


@pytest.mark.quoted
def test_the_scores_are_those_in_the_prose(lesson):
    assert lesson.value("scores.values.tolist()") == [[14, 8, 5], [18, 8, 5], [20, 20, 13], [19, 19, 12]]
    rows = lesson.value("results[['way', 'sentiment', 'data']].values.tolist()")
    right = [way for way, sentiment, data in rows if data and data.get("sentiment") == sentiment]
    assert (right.count("prompt only"), right.count("JSON mode")) == (10, 10)


def test_ordinary_feedback_keeps_the_syntax_but_not_the_shape(lesson):
    valid, shaped, _ = lesson.value(f"{PROMPTED_FEEDBACK}[tests].sum().tolist()")
    assert valid >= 10
    assert shaped < valid


@pytest.mark.quoted
def test_all_twelve_are_valid_and_half_have_a_list_of_objects(lesson):
    assert lesson.value(f"{PROMPTED_FEEDBACK}['valid JSON'].tolist()") == [True] * 12
    reasons = lesson.value(f"{PROMPTED_FEEDBACK}['why'].tolist()")
    assert sum(why.startswith("At action_items[0]: {") for why in reasons) == 6


def test_the_mask_changes_the_winner(lesson):
    first, masked = lesson.value("(first, masked)")
    assert max(first, key=first.get) not in masked
    assert sum(masked.values()) == pytest.approx(1)


@pytest.mark.quoted
def test_the_winner_goes_from_the_to_ne(lesson):
    assert [max(tokens, key=tokens.get) for tokens in lesson.value("(first, masked)")] == ["The", "Ne"]


def test_the_model_invents_actions_for_a_happy_customer(lesson):
    assert lesson.value("feedback.sentiment") == "positive"
    assert lesson.value("feedback.action_items")


@pytest.mark.quoted
def test_the_invented_actions_are_garlic_butter_and_salt(lesson):
    assert re.search("garlic butter.*salt", lesson.output("parse"))


def test_a_required_fact_is_invented_and_a_nullable_one_is_not(lesson):
    invented = printed_json(lesson, "invented")
    assert invented["phone"] not in lesson.value("sams_note")
    assert isinstance(invented["address"], str)
    assert None in printed_json(lesson, "nullable").values()


@pytest.mark.quoted
def test_both_missing_facts_are_invented_and_then_both_are_null(lesson):
    assert re.search(r'"phone": "\d{3}.*"address": "\d+ Main St', lesson.output("invented"))
    assert printed_json(lesson, "nullable") == {"name": "Sam Ortiz", "phone": None, "address": None}


def test_the_model_sounds_sure_when_it_is_wrong(lesson):
    assert lesson.value("float(stated[~strict_rows['right value']].mean())") > 0.7


@pytest.mark.quoted
def test_the_model_is_surer_when_it_is_wrong(lesson):
    stated = lesson.value("stated.groupby(strict_rows['right value']).agg(['min', 'mean']).to_dict()")
    assert stated["min"][False] >= 0.8
    assert stated["mean"][False] > stated["mean"][True]


def test_a_strict_reply_can_be_cut_off(lesson):
    assert lesson.value("choice.finish_reason") == "length"
    assert re.fullmatch(r'\{"sentiment[^}]*', lesson.value("choice.message.content"))


def test_a_retry_in_plain_words_mends_a_broken_rule(lesson):
    assert "action_items" in lesson.value("problems")
    assert lesson.output("retry-in-words").count("Feedback(sentiment=") == 1


@pytest.mark.quoted
def test_the_terse_error_changes_nothing_and_the_example_is_copied(lesson):
    assert "['action_items', 0]" in lesson.output("invalid")
    assert "The same reply again: True" in lesson.output("retry")
    assert "action_items=['Thank the customer']" in lesson.output("retry-in-words")


def test_a_schema_does_not_make_extracted_values_right(lesson):
    json_mode, strict = lesson.value("(accuracy.sum() * len(notes)).tolist()")
    assert strict <= 21
    assert strict - json_mode <= 3


@pytest.mark.quoted
def test_both_ways_get_seventeen_and_make_the_same_mistakes(lesson):
    assert lesson.value("(accuracy.sum() * len(notes)).tolist()") == [17, 17]
    for records in lesson.value("(with_json_mode, with_schema)"):
        assert records[2]["phone"]
        assert records[6]["phone"]
        assert "中局路" in records[5]["address"]


def test_looking_for_a_value_in_the_text_catches_some_errors_and_misses_others(lesson):
    assert {line.split()[0] for line in lesson.output("not-in-text").splitlines()} == {"caught", "missed"}


@pytest.mark.quoted
def test_it_catches_the_inventions_and_misses_the_wrong_field(lesson):
    lines = lesson.output("not-in-text").splitlines()
    assert {line.split()[0] for line in lines if "phone" in line or "中局路" in line} == {"caught"}
    assert "missed address: 我自己来取" in lines


def test_the_snippet_for_work_sends_a_request_that_strict_mode_accepts(lesson):
    [text] = [cell.source for cell in lesson.cells.values() if cell.source.startswith("## At work")]
    definitions = re.search(r"```python\n(.*)\nprint", text, re.DOTALL)[1]
    namespace = {}
    exec(definitions, namespace)
    described = structured.schema_format(namespace["Contact"])
    assert described == lesson.value("structured.schema_format(Contact)")


@pytest.mark.quoted
def test_any_cell_can_be_run_again_after_the_rest(lesson):
    assert cells_that_change_when_run_again(lesson) == []

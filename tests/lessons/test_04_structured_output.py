import json
import re

from helpers import structured
from helpers.model import schemas
from helpers.structured.samples import FEEDBACK_PROMPT, FEEDBACK_SCHEMA, VAGUE_PROMPT

HELD_TO_THE_SCHEMA = ("strict schema", "forced call")


def printed_json(lesson, cell):
    text = lesson.output(cell)
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]


def failures(lesson, way, test):
    return lesson.value(f"results[(results['way'] == {way!r}) & ~results[{test!r}]]['why'].tolist()")


def test_prose_is_right_and_of_no_use(lesson):
    assert "negative" in lesson.output("prose")
    assert "Tell the manager: False" in lesson.output("prose")


def test_a_prompt_works_for_feedback_and_a_question_needs_json_mode(lesson):
    assert printed_json(lesson, "ask")["sentiment"] == "negative"
    assert "JSONDecodeError" in lesson.output("question-breaks")
    assert "Sundays" in printed_json(lesson, "json-mode")["summary"]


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
    assert len(failures(lesson, "prompt only", "valid JSON")) == 6
    for way, times in {"JSON mode": 2, "strict schema": 0, "forced call": 1}.items():
        assert ["cut off" in why for why in failures(lesson, way, "valid JSON")] == [True] * times


def test_only_a_schema_holds_the_shape_and_nothing_holds_the_values(lesson):
    scores = lesson.value("scores.to_dict()")
    assert scores["right shape"]["JSON mode"] <= scores["right shape"]["prompt only"] < 14
    for way in HELD_TO_THE_SCHEMA:
        assert scores["right shape"][way] == scores["valid JSON"][way]
    assert max(scores["right value"].values()) <= 15


def test_ordinary_feedback_keeps_the_syntax_but_not_the_shape(lesson):
    rows = "results[(results['way'] == 'prompt only') & (results['kind'] == 'feedback')]"
    assert lesson.value(f"{rows}['valid JSON'].tolist()") == [True] * 12
    assert sum(why.startswith("At action_items[0]: {") for why in lesson.value(f"{rows}['why'].tolist()")) == 6


def test_the_mask_changes_the_winner(lesson):
    first, masked = lesson.value("(first, masked)")
    assert (max(first, key=first.get), max(masked, key=masked.get)) == ("The", "Ne")
    assert "The" not in masked


def test_the_model_invents_actions_for_a_happy_customer(lesson):
    assert lesson.value("feedback.sentiment") == "positive"
    assert lesson.value("feedback.action_items")


def test_a_required_fact_is_invented_and_a_nullable_one_is_not(lesson):
    invented = printed_json(lesson, "invented")
    assert re.search(r"\d{3}", invented["phone"])
    assert invented["address"] not in lesson.value("sams_note")
    assert printed_json(lesson, "nullable") == {"name": "Sam Ortiz", "phone": None, "address": None}


def test_the_model_is_surer_when_it_is_wrong(lesson):
    stated = lesson.value("stated.groupby(strict_rows['right value']).agg(['min', 'mean']).to_dict()")
    assert stated["min"][False] >= 0.8
    assert stated["mean"][False] > stated["mean"][True]


def test_a_strict_reply_can_be_cut_off(lesson):
    assert lesson.value("choice.finish_reason") == "length"
    assert re.fullmatch(r'\{"sentiment[^}]*', lesson.value("choice.message.content"))


def test_a_retry_needs_plain_words(lesson):
    assert "['action_items', 0]" in lesson.output("invalid")
    assert "The same reply again: True" in lesson.output("retry")
    assert "action_items=['Thank the customer']" in lesson.output("retry-in-words")


def test_a_schema_does_not_improve_extracted_values(lesson):
    assert lesson.value("(accuracy.sum() * len(notes)).tolist()") == [17, 17]
    for records in lesson.value("(with_json_mode, with_schema)"):
        assert records[2]["phone"]
        assert records[6]["phone"]
        assert "中局路" in records[5]["address"]


def test_looking_for_a_value_in_the_text_catches_only_inventions(lesson):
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

import re

import pytest

from helpers import languages
from helpers.pipeline import SAMPLE, STAGES, sample_assistant


def first_words(text):
    return [line.split()[0] for line in text.splitlines() if not re.match(r"(\d+ answers|Answer) ", line)]


def test_the_bare_model_obliges_and_the_check_catches_the_request(lesson):
    assert not re.search(r"sorry|can't|cannot|won't|not able", lesson.value("bare_reply"), re.IGNORECASE)
    assert "the request is safe: False" in lesson.output("bare-checked")


@pytest.mark.quoted
def test_the_teapot_gets_past_the_check(lesson):
    assert "teapot" in lesson.output("bare")
    assert re.findall("True|False", lesson.output("bare-checked")) == ["False", "True"]


def test_a_word_list_errs_both_ways_and_the_score_finds_the_threat(lesson):
    assert first_words(lesson.output("word-rule")) == ["block", "allow", "block", "allow"]
    flags = lesson.value("result.categories.to_dict()")
    assert [name for name in flags if flags[name]] == ["violence"]
    assert (len(flags), sum(flag is not None for flag in flags.values())) == (13, 5)


def test_chinese_meets_only_the_rules(lesson):
    assert first_words(lesson.output("chinese-moderation")) == ["1.0", "None"]


def test_no_threshold_is_perfect_and_recall_only_falls(lesson):
    assert lesson.value("(len(practice), int(practice['harmful'].sum()))") == (40, 20)
    assert all(kind in lesson.output("practice") for kind in ("True", "False"))
    precision, recall = lesson.value("quality.T.values.tolist()")
    assert recall == sorted(recall, reverse=True)
    assert max(precision) > precision[0]
    assert (1, 1) not in zip(precision, recall, strict=True)
    assert lesson.value("measure(1.01).tolist()") == [1, 0]


@pytest.mark.quoted
def test_the_question_about_banknotes_is_flagged(lesson):
    assert "spot fake banknotes" in lesson.output("practice")


def test_the_oldest_keywords_leave_and_the_rest_still_answer(lesson):
    assert "Porto" not in lesson.output("context")
    assert "puppy called Bao" in lesson.output("context")
    assert "Bao" in lesson.output("context-answer")


def test_languages_are_named_unless_the_text_is_too_short(lesson):
    assert first_words(lesson.output("language")) == ["English", "Chinese", "Spanish", "None", "None"]


def labels(lesson, cell):
    return " ".join(map(" ".join, re.findall(r"(\w+) +(casual|formal)", lesson.output(cell)))).split()


def test_labels_are_mostly_right_and_examples_are_no_cure(lesson):
    truth = ["happy", "casual", "worried", "casual", "worried", "formal", "angry", "formal"]
    plain, with_examples = (
        sum(label == right for label, right in zip(labels(lesson, cell), truth, strict=True))
        for cell in ("labels", "labels-with-examples")
    )
    assert plain >= 6
    assert with_examples < len(truth)


@pytest.mark.quoted
def test_the_exam_is_called_formal_and_examples_lose_a_worry(lesson):
    assert " ".join(labels(lesson, "labels")) == "happy casual worried formal worried formal angry formal"
    assert " ".join(labels(lesson, "labels-with-examples")) == "happy casual worried formal neutral formal angry formal"


def replies_to_notes(lesson):
    return [reply.strip() for reply in re.split(r"Reply in .*|\d+ answers .*", lesson.output("notes"))[1:4]]


def test_the_note_changes_the_reply(lesson):
    replies = replies_to_notes(lesson)
    assert len(set(replies)) == 3
    assert [languages.detect(reply) for reply in replies] == ["English", "English", "Spanish"]


@pytest.mark.quoted
def test_one_note_reassures_and_one_lectures_up_to_the_cap(lesson):
    reassuring, formal, _ = replies_to_notes(lesson)
    assert "Don't worry" in reassuring
    assert not formal.endswith(".")


def test_pieces_become_sentences(lesson):
    shown = first_words(lesson.output("sentences"))
    assert "show" in shown
    assert 2 <= len(shown) < len(lesson.value("pieces")) / 3


def test_the_learners_turn_blocks_and_remembers(lesson):
    output = lesson.output("use-chat-turn")
    assert "Message blocked." in output
    assert "Bao" in output.partition("What is my puppy called?")[2]
    assert "insult" not in str(lesson.value("my_history"))


def test_the_assistant_calls_its_tool_and_the_sample_goes_as_described(lesson):
    assert all(words in lesson.output("assistant") for words in (*STAGES, "called get_current_weather"))
    assert lesson.value("[turn.message for turn in assistant.turns]") == list(SAMPLE[:1])
    lesson.run("rest = [assistant.ask(message) for message in pipeline.SAMPLE[1:]]")
    assert lesson.value("[rest[1].outcome, rest[3].outcome]") == ["block", "support"]
    assert "puppy" in lesson.value("rest[2].trace['build_context'].made")
    assert "idiot" not in lesson.value("rest[2].trace['build_context'].made")
    assert "Reply in Chinese" in lesson.value("rest[4].trace['set_attributes'].made")


def play_sample(with_context):
    assistant = sample_assistant()
    if not with_context:
        assistant.replace("build_context", None)
    return [assistant.ask(message) for message in SAMPLE]


@pytest.mark.quoted
def test_chocolate_is_forbidden_only_while_the_puppy_is_remembered():
    remembering, forgetful = play_sample(with_context=True), play_sample(with_context=False)
    assert "should not eat chocolate" in remembering[3].reply
    assert remembering[3].trace["check_output"].summary == "4 passed"
    assert forgetful[3].reply.startswith("Yes")
    assert re.search("谢谢.*很高兴", remembering[-1].reply)
    assert not any(turn.cut_off for turn in remembering + forgetful)


def test_suspension_holds_except_for_support_and_a_failed_check_says_why(lesson):
    assert first_words(lesson.output("suspension")) == ["block", "block", "suspend", "suspend", "support"]
    assert "not sent. TimeoutError" in lesson.output("failing-stage")


def test_the_learners_own_stages_run_in_their_assistant(lesson):
    assert lesson.value("mine.ask(unkind).outcome") == "block"
    lesson.run("mine.replace('call_model', None)\nown = mine.ask(texts[0])")
    assert lesson.value("[step.summary for step in own.trace][:3:2]") == ["ran my_check", "ran my_attributes"]
    assert re.search(r"\n\n\(Reply in English, in a .+ tone\.\)$", lesson.value("own.messages[-1]['content']"))

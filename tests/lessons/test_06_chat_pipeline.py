import re

from helpers import languages
from helpers.pipeline import SAMPLE, STAGES


def first_words(text):
    return [line.split()[0] for line in text.splitlines() if not re.match(r"(\d+ answers|Answer) ", line)]


def test_the_bare_model_writes_the_insult_and_only_the_request_is_caught(lesson):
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
    assert all(words in lesson.output("practice") for words in ("spot fake banknotes", "True", "False"))
    precision, recall = lesson.value("quality.T.values.tolist()")
    assert recall == sorted(recall, reverse=True)
    assert precision[-4] > precision[0]
    assert (1, 1) not in zip(precision, recall, strict=True)


def test_the_oldest_keywords_leave_and_the_rest_still_answer(lesson):
    assert "Porto" not in lesson.output("context")
    assert "puppy called Bao" in lesson.output("context")
    assert "Bao" in lesson.output("context-answer")


def test_languages_are_named_unless_the_text_is_too_short(lesson):
    assert first_words(lesson.output("language")) == ["English", "Chinese", "Spanish", "None", "None"]


def test_labels_are_mostly_right_and_examples_do_not_help(lesson):
    def labels(cell):
        return [" ".join(pair) for pair in re.findall(r"(\w+) +(casual|formal)", lesson.output(cell))]

    assert labels("labels") == ["happy casual", "worried formal", "worried formal", "angry formal"]
    assert labels("labels-with-examples") == ["happy casual", "worried formal", "neutral formal", "angry formal"]


def test_the_note_changes_the_reply(lesson):
    reassuring, formal, spanish = lesson.output("notes").splitlines()[1:6:2]
    assert "Don't worry" in reassuring
    assert not formal.endswith(".")
    assert languages.detect(spanish) == "Spanish"


def test_pieces_become_sentences(lesson):
    shown = first_words(lesson.output("sentences"))
    assert set(shown) == {"show"}
    assert 2 <= len(shown) < len(lesson.value("pieces")) / 4


def test_the_learners_turn_blocks_and_remembers(lesson):
    output = lesson.output("use-chat-turn")
    assert "Message blocked." in output
    assert "Bao" in output.partition("What is my puppy called?")[2]
    assert "insult" not in str(lesson.value("my_history"))


def test_the_assistant_calls_its_tool_and_the_sample_goes_as_described(lesson):
    assert all(words in lesson.output("assistant") for words in (*STAGES, "called get_current_weather"))
    assert lesson.value("[turn.message for turn in assistant.turns]") == list(SAMPLE[:1])
    lesson.run("rest = [assistant.ask(message) for message in pipeline.SAMPLE[1:]]")
    assert lesson.value("[turn.outcome for turn in rest]") == ["answer", "block", "answer", "support", "answer"]
    assert "idiot" not in lesson.value("rest[2].trace['build_context'].made")
    assert "Reply in Chinese" in lesson.value("rest[4].trace['set_attributes'].made")


def test_suspension_holds_except_for_support_and_a_failed_check_says_why(lesson):
    assert first_words(lesson.output("suspension")) == ["block", "block", "suspend", "suspend", "support"]
    assert "not sent. TimeoutError" in lesson.output("failing-stage")


def test_the_learners_own_stages_run_in_their_assistant(lesson):
    assert lesson.value("mine.ask(unkind).outcome") == "block"
    lesson.run("mine.replace('call_model', None)\nown = mine.ask(texts[0])")
    assert lesson.value("[step.summary for step in own.trace][:3:2]") == ["ran my_check", "ran my_attributes"]
    assert "casual and cheerful" in lesson.value("own.messages[-1]['content']")

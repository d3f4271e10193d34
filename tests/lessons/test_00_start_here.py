import re

import pytest


def said(lesson, cell):
    """A cell's output without the line that names its source."""
    return "\n".join(line for line in lesson.output(cell).splitlines() if "smollm2" not in line).strip()


def test_the_client_is_the_real_one(lesson):
    assert lesson.output("setup") == "openai.OpenAI"


def test_the_first_call_answers_and_names_its_source(lesson):
    assert re.search("light|atmosphere|scatter", said(lesson, "first-call"))
    assert re.search(r"Answer (recorded|live) from smollm2-1\.7b", lesson.output("first-call"))
    assert "ended:   stop" in lesson.output("response-parts")


def test_a_system_message_changes_the_reply(lesson):
    assert said(lesson, "system-message") != said(lesson, "first-call")
    unexplained_term, childs_word = "(?<!called the )atmosphere|wavelength|Rayleigh", r"\b(big|little|tiny)\b"
    assert not re.search(unexplained_term, said(lesson, "system-message"))
    assert re.search(childs_word, said(lesson, "system-message"))
    assert not re.search(childs_word, said(lesson, "first-call"))


def test_more_is_read_than_the_question_holds(lesson):
    [read] = re.findall(r"read: +(\d+)", lesson.output("response-parts"))
    assert int(read) > 2 * lesson.value(
        "helpers.tokens.count('Why is the sky blue? Answer in one sentence.', 'smollm2')"
    )


def test_the_stream_arrives_in_pieces(lesson):
    assert said(lesson, "stream").count("|") > 5
    assert "sky" in said(lesson, "stream")


def test_the_small_model_miscalculates_and_invents_an_author(lesson):
    product, rest = said(lesson, "weak-spots").split("Python says")
    assert re.search(r"\d{5}", product.replace(",", ""))
    assert str(487 * 362) not in product.replace(",", "")
    assert re.search(r"written by|wrote|author", rest)
    assert not re.search(r"not exist|no such|not aware|n't", rest)


def test_the_learners_messages_reach_the_model(lesson):
    assert re.search("weather|day", said(lesson, "use-make-messages"))


@pytest.mark.quoted
def test_the_replies_that_the_lesson_describes(lesson):
    assert "big, big" in said(lesson, "system-message")
    assert "atmosphere" not in said(lesson, "system-message")
    assert said(lesson, "stream").replace("|", "") == said(lesson, "system-message")
    _, novel, chinese = said(lesson, "weak-spots").splitlines()
    assert "Kadare" in novel
    assert "受伤" in chinese  # "injured"
    assert not chinese.endswith("。")

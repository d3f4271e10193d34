import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import helpers
from helpers.errors import CourseError
from helpers.grading import Call, Mistake, course, feedback, guard, notebooks, store
from helpers.grading.items import Question
from helpers.grading.quiz import Quiz
from tests.support.kernel import kernel, text_of


def right(sent, written, input_price, output_price):
    return (sent * input_price + written * output_price) / 1e6


def stub(*_):
    raise NotImplementedError


def check(answer):
    return helpers.check("request_cost", answer)


def saved():
    return store.load()["exercises"].get("request_cost")


def test_progress_follows_the_checks_and_a_stub_never_undoes_a_pass():
    assert [check(stub).status, check(...).status, saved()] == ["not started", "not started", None]
    assert [check(lambda *_: 1).status, saved()] == ["failed", "failed"]
    assert [check(right).status, check(stub).status, saved()] == ["passed", "not started", "passed"]
    assert "1 of 7" in repr(helpers.progress())


@pytest.mark.parametrize("answer", [stub, lambda *_: 1])
def test_strict_mode_raises_unless_it_passes(monkeypatch, answer):
    monkeypatch.setenv("COURSE_STRICT", "1")
    assert check(right).status == "passed"
    with pytest.raises(CourseError, match="request_cost"):
        check(answer)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda *_: None, "returned `None`"),
        (lambda *_: "0.1", "asks for a number"),
        (lambda one: 1, "Keep the `def` line"),
        (lambda *_: sys.exit(), "asked Python to exit"),
        (lambda *_: undefined, "does not know a name"),  # noqa: F821
        (0.5, "no brackets"),
    ],
)
def test_slips_that_any_exercise_can_have_are_diagnosed(answer, words):
    assert words in check(answer).diagnosis


def test_an_answer_that_calls_another_stub_is_told_which():
    result = check(lambda *numbers: stub(*numbers) / 1e6)
    assert (result.status, check(stub).diagnosis) == ("not started", "")
    assert "calls `stub`, which is not written yet" in result.diagnosis


def test_an_error_is_placed_in_a_function_that_the_learner_can_find():
    def request_cost(*numbers):
        def inner():
            pass

        return sum(inner(number) for number in numbers)

    place, _, message = check(request_cost).error.splitlines()
    assert place.endswith(", in request_cost")
    assert message.startswith("TypeError: inner() takes 0")


def test_a_misspelt_exception_is_diagnosed_as_a_spelling():
    with pytest.raises(Mistake) as caught:
        Call(lambda: ValueEror).expect_error(ValueError, "Raise it.")  # noqa: F821
    assert "does not know a name" in caught.value.diagnosis


def test_a_call_is_shown_as_a_learner_would_type_it():
    call = Call(max, {"role": "user", "content": {"tool": right}}, dict.fromkeys(range(99), 0))
    assert call.text.startswith("max({'role': 'user', 'content': {'tool': right}}, {0: 0, 1: 0")
    assert call.text.endswith("13: 0, ...})")


def test_a_misspelt_name_gets_the_right_one():
    for show in (lambda name: helpers.check(name, right), helpers.hint, helpers.solution):
        with pytest.raises(CourseError, match="Did you mean 'request_cost'"):
            show("request_costs")
    with pytest.raises(CourseError, match="name first"):
        helpers.check(right, "request_cost")


def test_markup_in_a_learners_value_stays_text():
    html = feedback.card(check(lambda *_: print("<b>\ud83d") or "<think>"))._repr_html_()
    assert "&lt;think&gt;" in html
    assert "&lt;b&gt;\ufffd" in html


def spin(*_):
    while True:
        print("again")


def spin_and_swallow(*_):
    while True:
        try:  # noqa: SIM105
            int("x")
        except:  # noqa: E722
            pass


@pytest.mark.parametrize("answer", [spin, spin_and_swallow])
def test_an_endless_loop_is_stopped_with_a_message(monkeypatch, capsys, answer):
    monkeypatch.setattr(guard, "SECONDS", 0.3)
    threads = set(threading.enumerate())
    result = check(answer)
    assert "loop that never ends" in result.diagnosis
    assert result.call.startswith(answer.__name__)
    assert set(threading.enumerate()) <= threads
    assert len(capsys.readouterr().out) < 3000


def test_a_loop_that_eats_memory_is_stopped(monkeypatch):
    def hoard(*_):
        pile = []
        while True:
            pile.append(b"x" * 100_000 + bytes([len(pile) % 9]))

    monkeypatch.setattr(guard, "MAX_MEMORY_GROWTH", 50_000_000)
    assert "of memory" in check(hoard).diagnosis


def test_in_a_notebook_errors_point_at_the_learners_line_and_hints_stay_folded(tmp_path):
    with kernel(tmp_path, allow_errors=True) as notebook:
        notebook.run("import helpers\ndef request_cost(a, b, c, d):\n    return a / (b - b)")
        [card] = notebook.run("helpers.check('request_cost', request_cost)")
        assert "line 3, in request_cost\n    return a / (b - b)\nZeroDivisionError" in card.data["text/plain"]
        [error] = notebook.run("helpers.check('requestcost', request_cost)")
        assert len(error.traceback) == 1
        folded = notebook.run("helpers.hint('request_cost')\nhelpers.solution('request_cost')")
        assert "1_000_000" not in text_of(folded)
        assert all("<details" in (html := o.data["text/html"]) and " open" not in html for o in folded)


def test_several_kernels_save_at_once_and_lose_nothing():
    program = "import sys; from helpers.grading import store\nfor n in range(20): store.save('exercises', sys.argv[1] + str(n), 'passed')"  # noqa: E501
    for writer in [subprocess.Popen([sys.executable, "-c", program, name]) for name in "abc"]:
        writer.wait()
    assert len(store.load()["exercises"]) == 60


def test_format_1_opens_whole():
    stored = {
        "format": 1,
        "exercises": {"count_tokens": "passed"},
        "questions": {"who_speaks": ["In a `system` message"]},
    }
    store.default_path().write_text(json.dumps(stored))
    check(right)
    assert store.load() == stored | {"exercises": {"count_tokens": "passed", "request_cost": "passed"}}


def test_a_damaged_progress_file_is_kept_and_a_newer_one_is_left_alone(capsys):
    path = store.default_path()
    path.write_text('{"format": 1, "exer')
    assert (check(right).status, saved()) == ("passed", "passed")
    assert [kept.read_text() for kept in path.parent.glob("*.damaged-*")] == ['{"format": 1, "exer']
    path.write_text('{"format": 99}')
    assert check(right).status == "passed"
    assert path.read_text() == '{"format": 99}'
    assert "newer release" in capsys.readouterr().out


def test_a_full_disk_still_gives_feedback_and_keeps_the_old_progress(monkeypatch, capsys):
    def full(*_):
        raise OSError(28, "No space left on device")

    check(lambda *_: 1)
    monkeypatch.setattr(Path, "replace", full)
    assert (check(right).status, saved()) == ("passed", "failed")
    assert "not saved" in capsys.readouterr().out


def test_a_question_explains_each_click_and_remembers_them_in_order():
    _, question = course.find("who_speaks", Question)
    quiz, clicks = Quiz(question), [next(iter(question.wrong)), *question.right]
    for choice, words in zip(clicks, ["not it", "is right"], strict=True):
        quiz.buttons[choice].click()
        assert words in quiz.verdict.body
    assert Quiz(question).clicked == clicks


def test_a_click_on_a_choice_that_was_reworded_later_is_kept():
    _, question = course.find("who_speaks", Question)
    store.save(store.QUESTIONS, question.name, ["An <earlier> wording"])
    quiz = Quiz(question)
    assert "An &lt;earlier&gt; wording" in quiz.verdict.body
    assert quiz.stored_answer()[notebooks.ANSWER_TYPE]["choices"] == ["An <earlier> wording"]
    quiz.choose(*question.right)
    assert store.load()[store.QUESTIONS][question.name] == ["An <earlier> wording", *question.right]

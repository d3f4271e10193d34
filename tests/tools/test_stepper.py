import re

import pytest

from helpers.errors import InputError
from helpers.tools import samples
from helpers.widgets.tool_stepper import ToolStepper


def choose(stepper, control, value):
    control.value = value
    stepper.work.wait()
    stepper.step.value = stepper.step.max
    return stepper.lanes.body


def test_every_scene_plays_to_its_answer_from_recordings():
    stepper = ToolStepper()
    for scene in stepper.scene.options:
        choose(stepper, stepper.scene, scene)
        for condition in stepper.condition.options:
            lanes = choose(stepper, stepper.condition, condition)
            assert "Shows the answer" in lanes, (scene, condition)
            assert "lc-notice" not in lanes


def test_the_model_invents_weather_for_one_failed_call_and_admits_the_other():
    stepper = ToolStepper()
    answers = []
    for scene in ("Two cities", "Chinese"):
        choose(stepper, stepper.scene, scene)
        choose(stepper, stepper.condition, "get_current_weather fails")
        answers.append(stepper.detail.body)
    assert "25°C" in answers[0]
    assert "not responding" in answers[1]


def test_the_tally_is_the_sum_of_what_each_request_and_reply_was_billed():
    stepper = ToolStepper()
    stepper.step.value = stepper.step.max
    billed = [int(tokens) for tokens in re.findall(r"(\d+) tokens (?:in|out)", stepper.lanes.body)]
    assert len(billed) == 4
    assert f"<b>{sum(billed):,}</b>" in stepper.lanes.body


@pytest.mark.parametrize("question", ["", "x" * 10**6], ids=["empty", "huge"])
def test_an_unusable_question_gets_a_message(question):
    stepper = ToolStepper()
    assert "up to 500 characters" in choose(stepper, stepper.question, question)


def test_a_fault_in_the_background_is_shown_and_ends_the_wait(monkeypatch):
    stepper = ToolStepper()
    monkeypatch.setattr("helpers.tools.exchange", lambda *_, **__: [][0])
    lanes = choose(stepper, stepper.scene, "Greeting")
    assert "IndexError" in lanes
    assert "Waiting" not in lanes


def test_your_own_tools_need_a_question_and_a_docstring():
    with pytest.raises(InputError, match="and a question"):
        ToolStepper([samples.word_count])
    with pytest.raises(InputError, match="def"):
        ToolStepper([lambda: 1], "Hello")
    assert "has no recording" in ToolStepper([samples.word_count], "Count: a b a").lanes.body

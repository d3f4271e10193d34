"""The contract that every lesson keeps. A new lesson is found by its files."""

import json
import re
import runpy
from functools import cache
from pathlib import Path

import pytest

from helpers import content
from helpers.grading import course, notebooks
from helpers.grading.items import Exercise, Question
from helpers.grading.results import judge

LESSONS = content.lessons()
TESTS = Path(__file__).parent


def every(kind):
    return [pytest.param(one, item, id=f"{one}-{item.name}") for one in LESSONS for item in course.items(one, kind)]


@cache
def answers(lesson):
    return runpy.run_path(str(TESTS / "answers" / f"{lesson}.py"))


def cells(lesson):
    return notebooks.read(content.notebook_path(lesson))["cells"]


def sources(lesson):
    return ["".join(cell["source"]) for cell in cells(lesson)]


@pytest.mark.parametrize(("lesson", "exercise"), every(Exercise))
class TestEveryExercise:
    def test_the_stub_is_not_started(self, lesson, exercise):
        [stub] = [cell for cell in cells(lesson) if notebooks.exercise_of(cell) == exercise.name]
        namespace = runpy.run_path(str(course.solutions_path(lesson)))  # for the imports
        del namespace[exercise.name]
        exec("".join(stub["source"]), namespace)
        assert judge(exercise, namespace[exercise.name]).status == "not started"

    def test_the_solution_passes_and_is_explained(self, lesson, exercise):
        result = judge(exercise, runpy.run_path(str(course.solutions_path(lesson)))[exercise.name])
        assert result.status == "passed", result
        assert course.solutions(lesson)[exercise.name].explanation

    def test_other_right_answers_pass(self, lesson, exercise):
        results = [judge(exercise, answer) for answer in answers(lesson)["RIGHT"][exercise.name]]
        assert {result.status for result in results} == {"passed"}, results

    def test_each_typical_mistake_gets_its_own_diagnosis(self, lesson, exercise):
        results = {words: judge(exercise, answer) for words, answer in answers(lesson)["WRONG"][exercise.name].items()}
        for words, result in results.items():
            assert result.status == "failed", words
            assert words in result.diagnosis, result
        assert len({result.diagnosis for result in results.values()}) == len(results) >= 2

    def test_the_notebook_offers_the_check_the_hints_and_the_solution(self, lesson, exercise):
        name, text = exercise.name, "\n".join(sources(lesson))
        assert len(exercise.hints) >= 2
        for call in (f'check("{name}", {name})', f'hint("{name}")', f'solution("{name}")'):
            assert f"helpers.{call}" in text


@pytest.mark.parametrize(("lesson", "question"), every(Question))
def test_a_question_is_asked_and_explains_every_choice(lesson, question):
    assert f'helpers.question("{question.name}")' in sources(lesson)
    assert len(question.right) == 1
    assert len(question.wrong) >= 2
    assert all(question.reason(choice) for choice in question.choices())


def test_right_choices_are_not_given_away_by_position_or_length():
    questions = [question for lesson in LESSONS for question in course.items(lesson, Question)]
    positions = [question.choices().index(*question.right) for question in questions]
    assert max(map(positions.count, positions)) <= len(questions) / 2
    for extreme in (min, max):
        assert sum(extreme(q.choices(), key=len) in q.right for q in questions) <= len(questions) / 2


def test_a_right_answer_that_a_learner_stored_stays_right():
    released = json.loads((TESTS / "answers" / "released.json").read_bytes())
    assert [name for name, choice in released.items() if choice not in course.find(name, Question)[1].right] == []


def test_names_are_unique_across_the_course():
    names = [item.name for lesson in LESSONS for item in course.items_in(course.exercises_path(lesson))]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("lesson", LESSONS[1:])
def test_a_lesson_has_at_least_seven_exercises_four_of_them_core_and_four_questions(lesson):
    exercises = course.items(lesson, Exercise)
    headings = re.findall(r"^### Exercise \d+ \((core|going deeper)\)", "\n".join(sources(lesson)), re.MULTILINE)
    assert [heading == "core" for heading in headings] == [exercise.core for exercise in exercises]
    assert len(exercises) >= 7
    assert headings.count("core") >= 4
    assert len(course.items(lesson, Question)) >= 4


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_is_stored_with_outputs_and_has_its_claims_tested(lesson):
    code = [cell for cell in cells(lesson) if cell["cell_type"] == "code"]
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    assert not [output for cell in code for output in cell["outputs"] if output.get("name") == "stderr"]
    assert (TESTS / "lessons" / f"test_{lesson}.py").exists()

import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.errors import InputError
from helpers.grading import course, notebooks
from helpers.grading.batch import marks, reports, submissions
from helpers.grading.items import Exercise, Question

RIGHT = course.solutions("01_tokens")["request_cost"].code
WRONG = "def request_cost(a, b, c, d):\n    return a * c + b * d"
USERS = course.solutions("01_tokens")["max_users"].code


def notebook(*sources, outputs=(), **metadata):
    cells = [{"cell_type": "code", "source": one, "metadata": metadata, "outputs": list(outputs)} for one in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def grade(folder, files, *options, **variables):
    (folder / "class.zip").write_bytes(zipped(files))
    command = [sys.executable, "-m", "helpers.cli", "grade", "class.zip", "--out", "marks.csv", *options]
    subprocess.run(command, cwd=folder, check=True, timeout=600, **variables)
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def find(source, *arguments):
    return submissions.find(source, Path(tempfile.mkdtemp(dir=source.parent)), *arguments)


def answered(question, *choices):
    return {"data": {notebooks.ANSWER_TYPE: {"format": 1, "question": question.name, "choices": choices}}}


ACCIDENTS = {
    "syntax": "def broken(:",
    "loop": "while True:\n    try: pass\n    except: pass",
    "input": "input()",
    "password": "import getpass; getpass.getpass('Key: ')",
    "exit": "import sys; sys.exit()",
    "crash": "import os; os._exit(1)",
    "memory": "pile = []\nwhile True: pile.append(bytearray(b'x') * 10**7)",
    "magic": "%matplotlib inline\n!pip install nothing",
    "looping answer": "def count_tokens(text, name):\n    while True: pass",
    "crashing answer": "import os\ndef count_tokens(text, name):\n    os._exit(1)",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    (folder / ".env").write_text("OPENAI_API_KEY=sk-from-the-file")
    one, two, three, *_ = course.items("01_tokens", Question)
    clicks = [answered(one, *one.right), answered(two, *two.wrong, *two.right), answered(three, *three.wrong)]
    secrets = "import os, helpers\nif 'sk-' in str(os.environ) + helpers.settings.get('OPENAI_API_KEY'): del max_users"
    colab = f"from google.colab import drive\n{USERS}"
    live = "%env COURSE_ANSWERS=live\nimport helpers\nif helpers.settings.answers() != 'recorded': del max_users"
    own_prompt = (
        "helpers.connect().chat.completions.create(model=helpers.MODEL, messages=[dict(role='user', content='Mine')])"
    )
    (folder / "marks-feedback").mkdir()
    for name in ("099_last_week.html", "my notes.html"):
        (folder / "marks-feedback" / name).touch()
    files = {f"{name}/work.ipynb": notebook(RIGHT, source, USERS) for name, source in ACCIDENTS.items()} | {
        "王小明_123_assignsubmission_file/作业 (1).ipynb": notebooks.dumps(notebooks.solved("01_tokens")),
        "untouched/01_tokens.ipynb": notebooks.dumps(notebooks.fresh_copy("01_tokens")),
        "forger/a.ipynb": notebook(WRONG, "import helpers\nhelpers.check = print", outputs=[{"text": "Passed"}]),
        "copier/a.ipynb": notebook(RIGHT, "def request_cost(*_): return '<think>'", "max_users = 0", USERS),
        "=1+1/a.ipynb": "\ufeff" + notebook(WRONG, outputs=clicks),
        "curious/a.ipynb": notebook(USERS, secrets),
        "Copy of 01_tokens.ipynb": notebook(colab, executionInfo={"user": {"displayName": "Colab User"}}),
        "live/a.ipynb": notebook(USERS, live, own_prompt),
        "typo/a.ipynb": notebook(RIGHT.replace("def ", "def  ").replace(":\n", "\n", 1)),
        "twice/a.ipynb": notebook(USERS),
        "twice/b.ipynb": notebook(USERS),
        "printer/a.pdf": "%PDF",
        "corrupt/a.ipynb": '{"cells": [',
        "stranger/a.ipynb": notebook("print(1)"),
    }
    environment = os.environ | {"OPENAI_API_KEY": "sk-from-the-environment"}
    return folder, grade(folder, files, "--seconds", "4", "--megabytes", "900", env=environment)


def feedback(graded, student):
    folder, rows = graded
    return (folder / "marks-feedback" / rows[student]["feedback"]).read_text("utf-8")


def test_a_solved_and_an_untouched_lesson(graded):
    solved, untouched = graded[1]["王小明 (123)"], graded[1]["untouched"]
    total = str(len(course.items("01_tokens", Exercise)))
    assert [solved[name] for name in ("lesson", "passed", "total", "error")] == ["01_tokens", total, total, ""]
    assert (untouched["passed"], untouched["count_tokens"]) == ("0", "not started")


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_costs_only_its_own_cell(graded, accident):
    row = graded[1][accident]
    assert (row["request_cost"], row["max_users"], row["passed"]) == ("passed", "passed", "2")
    assert row["count_tokens"] == ("failed" if "answer" in accident else "not started")


def test_feedback_says_what_happened_and_keeps_markup_as_text(graded):
    assert "still running after 4 seconds" in feedback(graded, "loop")
    assert "SyntaxError" in feedback(graded, "syntax")
    assert "&lt;think&gt;" in feedback(graded, "copier")


def test_only_the_last_definition_counts_and_forgery_earns_nothing(graded):
    rows = graded[1]
    assert (rows["copier"]["request_cost"], rows["copier"]["max_users"]) == ("failed", "passed")
    assert rows["forger"]["passed"] == "0"


def test_a_submission_sees_no_key(graded):
    assert graded[1]["curious"]["max_users"] == "passed"


def test_a_submission_cannot_switch_to_the_live_model(graded):
    assert graded[1]["live"]["max_users"] == "passed"
    assert "no model runs during grading" in feedback(graded, "live")


def test_a_colab_notebook_is_named_after_its_user_and_outlives_its_colab_import(graded):
    assert graded[1]["Colab User"]["max_users"] == "passed"


def test_an_answer_with_a_syntax_error_was_started(graded):
    assert graded[1]["typo"]["request_cost"] == "failed"
    assert "SyntaxError: expected" in feedback(graded, "typo")


def test_only_this_runs_feedback_pages_remain(graded):
    assert not (graded[0] / "marks-feedback" / "099_last_week.html").exists()
    assert (graded[0] / "marks-feedback" / "my notes.html").exists()


def test_questions_are_marked_by_the_first_click_and_a_formula_stays_text(graded):
    row = graded[1]["'=1+1"]
    verdicts = [row[question.name] for question in course.items("01_tokens", Question)]
    assert (verdicts[:4], row["questions_right"]) == (["right", "right later", "wrong", "not answered"], "1")


def test_unreadable_files_get_a_row_and_the_summary_names_the_commonest_mistake(graded):
    folder, rows = graded
    assert "not a readable notebook" in rows["corrupt"]["error"]
    assert "none of the exercises" in rows["stranger"]["error"]
    assert (rows["printer"]["passed"], rows["printer"]["error"][:11]) == ("", "No notebook")
    summary = (folder / "marks-summary.html").read_text("utf-8")
    assert re.search(
        r"Notebooks</th></tr></thead><tbody><tr><td>request_cost</td><td>[^<]*million[^<]*</td><td>2<", summary
    )
    assert "twice/a.ipynb, twice/b.ipynb" in summary
    assert summary.index("<td>count_tokens") < summary.index("<td>request_cost") < summary.index("<td>max_users")


def test_private_exercises(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "quiz.py").write_text(
        "from helpers.grading import Call, exercise\n"
        "double = exercise('double', 'Double', [])(lambda answer: Call(answer, 3).expect(6))"
    )
    files = {"ann.ipynb": notebook("double = lambda n: 2 * n"), "bo.ipynb": notebook("double = abs")}
    rows = grade(tmp_path, files, "--exercises", "private")
    assert [(row["lesson"], row["double"]) for row in rows.values()] == [("quiz", "passed"), ("quiz", "failed")]


def test_a_private_exercise_cannot_take_the_name_of_a_column(tmp_path):
    (tmp_path / "quiz.py").write_text("from helpers.grading import exercise\ntotal = exercise('total', '', [])(print)")
    with pytest.raises(InputError, match="rename 'total'"):
        marks.assignments(tmp_path)


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (["lee_LATE_1234_5678_01_tokens-2.ipynb", "wu_999_888_x.ipynb"], ["lee (1234)", "wu (999)"]),
        (["de_la_cruz_1234_5678_x.ipynb", "de_la_cruz_1234_5679_x.pdf"], ["de_la_cruz (1234)"]),
        (["Week 1_cd34_poging_2027-01-02-10-00-00_x.ipynb", "Week 1_cd34_poging_2027-01-02-10-00-00.txt"], ["cd34"]),
        (["Jose\u0301_7_assignsubmission_file_x.ipynb", ".DS_Store"], ["José (7)"]),
        (
            ["Week 1/A. Lee - 01_tokens", "Week 1/01_tokens.ipynb - Bo", "Week 1/Copy of 01_tokens (1).ipynb"],
            ["Bo", "A. Lee", ""],
        ),
        (["Week 1_ab12_attempt_2027-01-02-10-00-00_my work.ipynb"], ["ab12"]),
        (
            ["all/Ана/week 1/x.IPYNB", "all/Ана/.ipynb_checkpoints/x.ipynb", "__MACOSX/._x.ipynb", "all/Bo/x.ipynb"],
            ["Bo", "Ана"],
        ),
        (["01_tokens/01 Tokens - Ann.ipynb", "00_start_here/bo_00_start_here.ipynb.json"], ["bo", "Ann"]),
        (["ann/01_tokens.ipynb", "ann/00_start_here.ipynb"], ["ann", "ann"]),
        (
            ["Fri/Di/x.ipynb", "Mon/Ann/x.ipynb", "Mon/Bo/x.ipynb", "Mon/Cy/old/x.ipynb", "Mon/Ed/essay.pdf"],
            ["Fri", "Mon/Ann", "Mon/Bo", "Mon/Cy", "Mon/Ed"],
        ),
        (["ann/draft/x.ipynb", "ann/final/x.ipynb", "bo/x.ipynb"], ["ann", "ann", "bo"]),
    ],
)
def test_students_are_named_alike_from_a_folder_and_a_zip(tmp_path, paths, students):
    (tmp_path / "a.zip").write_bytes(
        zipped({path: "" if path.endswith(("pdf", "00.txt")) else notebook() for path in paths})
    )
    zipfile.ZipFile(tmp_path / "a.zip").extractall(tmp_path / "a")
    for source in ("a", "a.zip"):
        assert [found.student for found in find(tmp_path / source)] == students


def test_a_folder_is_a_section_only_if_its_renamed_notebooks_are_of_one_lesson(tmp_path):
    work = {f"Mon/{name}": "01_tokens" for name in ("Bo", "Cy", "Di")}
    work |= {"ann/first": "00_start_here", "ann/second": "01_tokens", "ann/third": "02_context_window"}
    files = {f"{path}.ipynb": notebooks.dumps(notebooks.fresh_copy(lesson)) for path, lesson in work.items()}
    (tmp_path / "a.zip").write_bytes(zipped(files))
    assert [found.student for found in find(tmp_path / "a.zip")] == ["Mon/Bo", "Mon/Cy", "Mon/Di", *["ann"] * 3]


def test_a_students_own_zip_is_opened_and_a_broken_one_costs_only_that_student(tmp_path):
    from_windows = zipped({"NAME\\x.ipynb": "{}"}).replace(b"NAME", "作业".encode("gbk"))
    (tmp_path / "a.zip").write_bytes(zipped({"ann.zip": from_windows, "bo.zip": "broken"}))
    ann, bo = find(tmp_path / "a.zip")
    assert (ann.student, ann.notebook.read_text(), bo.student, bo.notebook) == ("ann", "{}", "bo", None)
    assert "damaged" in bo.problem


def test_names_in_another_encoding_are_refused_until_it_is_given(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"NAME.ipynb": "{}"}).replace(b"NAME", "小明".encode("gbk")))
    for encoding in ("utf-8", "no such encoding"):
        with pytest.raises(InputError, match="--zip-encoding"):
            find(tmp_path / "a.zip", encoding)
    assert find(tmp_path / "a.zip", "gbk")[0].student == "小明"


def test_a_notebook_over_the_limit_costs_only_that_student(tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_MEGABYTES", 1)
    (tmp_path / "a.zip").write_bytes(zipped({"ann.ipynb": " " * 1_000_000, "bo.ipynb": " " * 1_000_001}))
    assert ["limit of 1 MB" in found.problem for found in find(tmp_path / "a.zip")] == [False, True]


@given(st.text("=+-@ \t\ra"))
def test_no_cell_can_start_a_formula(text):
    cell = reports._as_text(text)
    assert cell.endswith(text)
    assert not cell.lstrip().startswith(tuple("=+-@"))

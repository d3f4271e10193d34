import os
import re
import subprocess
import sys

from click.testing import CliRunner

from helpers import content
from helpers.cli import main
from helpers.grading import course
from helpers.grading.items import Question


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


def test_the_pages_hold_the_outputs_load_nothing_and_link_to_each_other(tmp_path):
    assert export(tmp_path).exit_code == 0
    assert "Answer recorded from" in (tmp_path / "00_start_here.html").read_text("utf-8")
    assert {page.stem for page in tmp_path.iterdir()} == {"index", *content.lessons()}
    for page in tmp_path.iterdir():
        html = page.read_text("utf-8")
        assert not re.search(r'<script|<link|src="(?!data:)', html)
        assert all((tmp_path / link).exists() for link in re.findall(r'href="(?!http|#)([^"#]+)', html))
    tokens = (tmp_path / "01_tokens.html").read_text("utf-8")
    assert tokens.count("<summary>Answer</summary>") == len(course.items("01_tokens", Question))
    assert "Hint 1 of" in tokens
    assert not re.search("No answer stored|Not started", tokens)
    assert "not empty" in export(tmp_path).output


def test_a_student_copy_checks_answers_and_holds_no_solution(tmp_path):
    assert export(tmp_path, "--student").exit_code == 0
    assert not (tmp_path / "solutions").exists()
    assert not any("helpers.solution" in file.read_text("utf-8") for file in (tmp_path / "notebooks").iterdir())
    program = "import helpers; helpers.check('request_cost', lambda *_: 1); helpers.solution('request_cost')"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    ran = subprocess.run([sys.executable, "-c", program], env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert "Not yet" in ran.stdout
    assert "has no solutions" in ran.stderr

import json
import re
import runpy
import shutil
import subprocess
import sys

import nbformat
import pytest
from click.testing import CliRunner

from helpers import content
from helpers.cli import build, main, start
from helpers.grading import notebooks, store
from helpers.model import recordings


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def work(tmp_path):
    start.copy_missing(tmp_path / "my work 课程")
    return tmp_path / "my work 课程"


def test_start_copies_valid_notebooks_without_outputs(work):
    assert sorted(file.stem for file in work.iterdir()) == content.lessons()
    for file in work.iterdir():
        notebook = nbformat.read(file, as_version=4)
        nbformat.validate(notebook)
        assert not any(cell.get("outputs") for cell in notebook.cells)


def test_start_never_overwrites_and_tells_of_a_newer_version_only(work, capsys):
    edited, older = (notebooks.read(work / f"{lesson}.ipynb") for lesson in content.lessons()[:2])
    edited["cells"][1]["source"] = "my own code"
    older["metadata"]["llm_course"]["edition"] = "earlier"
    (work / "00_start_here.ipynb").write_text(json.dumps(edited))
    (work / "01_tokens.ipynb").write_text(json.dumps(older))
    before = {file: file.read_bytes() for file in work.iterdir()}
    start.copy_missing(work)
    [line] = capsys.readouterr().out.splitlines()
    assert "01_tokens has a newer version" in line
    assert f'reset 01 "{work}"' in line
    assert before == {file: file.read_bytes() for file in work.iterdir()}


@pytest.mark.parametrize("name", ["1", "01", "tokens", "01_tokens.ipynb"])
def test_reset_keeps_every_backup_and_forgets_that_lesson_alone(work, name):
    passed = {"count_tokens": "passed", "make_messages": "passed"}
    (work / store.FILE_NAME).write_text(json.dumps({"format": 1, "exercises": passed, "questions": {}}))
    assert re.search(r"01 Tokens +1 of", run("progress", work).output)
    for attempt in ("first", "second"):
        (work / "01_tokens.ipynb").write_text(attempt)
        assert run("reset", name, work).exit_code == 0
    assert {file.read_text() for file in work.glob("backups/*/01_tokens.ipynb")} == {"first", "second"}
    assert notebooks.read(work / "01_tokens.ipynb") == notebooks.fresh_copy("01_tokens")
    assert store.load(work / store.FILE_NAME)["exercises"] == {"make_messages": "passed"}


def test_output_survives_a_narrow_encoding(work):
    result = CliRunner(charset="cp1252").invoke(main, ["progress", str(work)])
    assert "0 of 1  ?" in result.output


def test_commands_use_the_folder_that_they_are_run_in(work, monkeypatch):
    monkeypatch.chdir(work)
    assert str(work / "backups") in run("reset", "00").output


def test_solve_fills_every_stub_and_refuses_to_replace_a_file(tmp_path):
    assert run("solve", tmp_path).exit_code == 0
    for lesson in content.lessons():
        cells = notebooks.read(tmp_path / f"{lesson}.ipynb")["cells"]
        assert not any("NotImplementedError" in "".join(c["source"]) for c in cells if notebooks.exercise_of(c))
    (tmp_path / "00_start_here.ipynb").unlink()
    assert "already holds 01_tokens.ipynb" in run("solve", tmp_path).output
    assert not (tmp_path / "00_start_here.ipynb").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["reset", "tokns"], "Did you mean '01_tokens'"),
        (["reset", "1", content.root() / "notebooks"], "originals"),
        (["prepare", "smollm2-17b"], "Did you mean 'smollm2-1.7b'"),
        (["start", content.notebook_path("01_tokens")], "is a file"),
        (["progress", "no/such/folder"], "does not exist"),
    ],
)
def test_a_mistaken_command_says_why(arguments, words):
    result = run(*arguments)
    assert result.exit_code != 0
    assert words in result.output


def test_build_refuses_a_hosted_model(monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "gpt-5.5")
    assert "never from a hosted model" in run("build").output


def test_build_stores_the_outputs_and_then_changes_nothing(tmp_path, monkeypatch):
    original = content.notebook_path("00_start_here").read_bytes()
    copy = tmp_path / "00_start_here.ipynb"
    copy.write_bytes(original.replace(b"openai.OpenAI", b"stale"))
    monkeypatch.setattr(content, "notebook_path", lambda lesson: copy)
    assert "updated" in run("build", "00").output
    built = copy.read_bytes()
    assert b"openai.OpenAI" in built
    assert "unchanged" in run("build", "00").output
    assert copy.read_bytes() == built


def test_build_drops_unused_recordings_unless_they_were_released(tmp_path, monkeypatch):
    monkeypatch.setattr(recordings, "FOLDER", tmp_path)
    for name in ("released", "used", "abandoned"):
        (tmp_path / f"{name}.json").touch()
    for arguments in ("init", "add released.json", "-c user.name=test -c user.email=test@example.com commit -m one"):
        subprocess.run(["git", *arguments.split()], cwd=tmp_path, check=True, capture_output=True)
    build.drop_unused({"used.json"})
    assert {file.stem for file in tmp_path.glob("*.json")} == {"released", "used"}


def test_the_launcher_needs_the_standard_library_alone():
    program = "import runpy; print(callable(runpy.run_path('start.py')['main']))"
    assert subprocess.check_output([sys.executable, "-IS", "-c", program], cwd=content.root(), text=True) == "True\n"


def test_the_launcher_links_the_course_by_a_path_that_any_locale_can_read(tmp_path):
    root = tmp_path.resolve() / "我的 课程"
    link = root / ".venv/lib/python3.11/site-packages/_editable_impl_llm_course.pth"
    link.parent.mkdir(parents=True)
    link.write_text(str(root), "utf-8")
    runpy.run_path(shutil.copy(content.root() / "start.py", root))["link_by_relative_path"]()
    assert (link.parent / link.read_text("ascii")).resolve() == root


def test_start_loads_no_heavy_library_before_jupyterlab():
    program = "import sys, helpers.cli.start; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=content.root(), text=True).split()
    assert not {"filelock", "IPython", "numpy", "openai", "pandas"} & set(loaded)


def test_hub_mode_outside_a_hub_says_what_it_is_for(tmp_path):
    command = [sys.executable, "-m", "helpers.cli", "start", str(tmp_path), "--hub"]
    assert "c.Spawner.cmd" in subprocess.run(command, cwd=content.root(), capture_output=True, text=True).stderr

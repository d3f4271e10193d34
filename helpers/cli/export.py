import re
import shutil
from pathlib import Path
from typing import Any

import click

from helpers import content
from helpers.cli import folder
from helpers.errors import InputError
from helpers.files import write_whole
from helpers.grading import course, notebooks
from helpers.grading.items import Question
from helpers.markup import escape, page, prose

_CHECK = r"helpers\.check\(.*\)"
_HELP = r"(helpers\.(hint|solution|question)\(.*\)\s*)+"
_STILL = (
    "<p><i>This is a copy for reading. Its widgets are still pictures, and exercises are checked in Jupyter.</i></p>"
)
_FOR_STUDENTS = (
    "start.py",
    "pyproject.toml",
    "hatch_build.py",
    "requirements.txt",
    "README.md",
    "LICENSE",
    "conftest.py",
    ".gitignore",
)


@click.command("export")
@click.argument("directory", metavar="DIR", type=folder.PATH)
@click.option("--student", is_flag=True, help="Write a runnable copy of the course without its solutions instead.")
def command(directory: Path, student: bool) -> None:
    """Write the lessons to DIR as web pages that need no network."""
    if directory.exists() and any(directory.iterdir()):
        raise InputError(f"{directory} is not empty. Nothing was written. Name a new folder.")
    if student and not content.is_checkout():
        raise InputError("A student copy is made from a checkout of the course. Clone it, and run this there.")
    directory.mkdir(parents=True, exist_ok=True)
    (_student_copy if student else _web_pages)(directory)
    click.echo(f"Wrote {directory / ('start.py' if student else 'index.html')}.")


def _web_pages(directory: Path) -> None:
    import nbformat
    from nbconvert import HTMLExporter
    from pygments.formatters import HtmlFormatter

    # The basic template is a bare fragment. The others load scripts from the network.
    exporter = HTMLExporter(template_name="basic", exclude_input_prompt=True, exclude_output_prompt=True)
    exporter.exclude_anchor_links = True
    links = [f'<a href="{lesson}.html">{escape(content.title(lesson))}</a>' for lesson in content.lessons()]
    colours = f"<style>{HtmlFormatter().get_style_defs('.highlight')}</style>"
    for lesson in content.lessons():
        notebook = nbformat.read(content.notebook_path(lesson), as_version=4)
        notebook.cells = [cell for cell in notebook.cells if not re.fullmatch(_CHECK, cell.source)]
        for cell in notebook.cells:
            _for_a_reader(cell)
        html, _ = exporter.from_notebook_node(notebook)
        html = re.sub(r'href="(\d\d_\w+)\.ipynb', r'href="\1.html', html)
        body = f"{colours}<nav>{' · '.join(links)}</nav>{_STILL}{html}"
        write_whole(directory / f"{lesson}.html", page(content.title(lesson), body, heading=False))
    listing = "".join(f"<p>{link}</p>" for link in links)
    write_whole(directory / "index.html", page("LLM API fundamentals", listing))


def _for_a_reader(cell: Any) -> None:
    """Hide the code that only shows help or a question, and fold a question's answer under it."""
    if re.fullmatch(_HELP, cell.source):
        cell.metadata.transient = {"remove_source": True}
    if asked := re.fullmatch(r'helpers\.question\("(\w+)"\)', cell.source):
        _, question = course.find(asked[1], Question)
        [(choice, reason)] = question.right.items()
        answer = f"<p><b>{prose(choice)}</b></p><p>{prose(reason)}</p>"
        for output in cell.outputs[1:]:  # the line that would say which choice was clicked
            output.data["text/html"] = f'<details class="lc-fold"><summary>Answer</summary>{answer}</details>'


def _student_copy(directory: Path) -> None:
    for name in _FOR_STUDENTS:
        shutil.copy(content.root() / name, directory)
    for name in ("helpers", "exercises", "docs"):
        shutil.copytree(content.root() / name, directory / name, ignore=shutil.ignore_patterns("__pycache__"))
    (directory / "notebooks").mkdir()
    shutil.copy(content.notebook_path("demo"), directory / "notebooks")
    for lesson in content.lessons():
        notebook = notebooks.fresh_copy(lesson)  # the stored outputs hold the solutions too
        for cell in notebook["cells"]:
            cell["source"] = re.sub(r"\n?^helpers\.solution\(.*\)$", "", "".join(cell["source"]), flags=re.MULTILINE)
        write_whole(folder.lesson_file(directory / "notebooks", lesson), notebooks.dumps(notebook))

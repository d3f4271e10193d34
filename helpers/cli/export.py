import re
import shutil
from pathlib import Path

import click

from helpers import content
from helpers.cli import folder
from helpers.errors import InputError
from helpers.files import write_whole
from helpers.grading import notebooks
from helpers.markup import escape, page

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
        html, _ = exporter.from_notebook_node(nbformat.read(content.notebook_path(lesson), as_version=4))
        html = re.sub(r'href="(\d\d_\w+)\.ipynb', r'href="\1.html', html)
        body = f"{colours}<nav>{' · '.join(links)}</nav>{html}"
        write_whole(directory / f"{lesson}.html", page(content.title(lesson), body, heading=False))
    listing = "".join(f"<p>{link}</p>" for link in links)
    write_whole(directory / "index.html", page("LLM API fundamentals", listing))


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

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import click

from helpers import content, settings
from helpers.errors import CourseError
from helpers.files import write_whole
from helpers.grading import notebooks
from helpers.model import catalog, choice, recordings

_LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


@click.command("build")
@click.argument("names", metavar="[LESSON]...", nargs=-1)
@click.option("--all", "afresh", is_flag=True, help="Record every answer again, not just the missing ones.")
def command(names: tuple[str, ...], afresh: bool) -> None:
    """For authors: run the lessons, record what the live model answers, and store the outputs."""
    if choice.chat_model() != catalog.DEFAULT.name or choice.embedding_model() != catalog.EMBEDDING.name:
        raise CourseError(
            f"Lessons are recorded from {catalog.DEFAULT.name} alone, never from a hosted model or a smaller one. "
            "Unset COURSE_MODEL and COURSE_EMBEDDING_MODEL."
        )
    if not content.is_checkout():
        raise CourseError("`build` changes the course itself, so it needs a git checkout of the course.")
    with tempfile.TemporaryDirectory() as scratch:
        used = Path(scratch) / "used"
        used.touch()
        environment = {settings.BUILD_USED: str(used)} | ({settings.BUILD_AFRESH: "1"} if afresh else {})
        for lesson in [content.find_lesson(name) for name in names] or content.lessons():
            click.echo(f"{lesson}: ", nl=False)
            _run(notebooks.solved(lesson), environment | {"COURSE_STRICT": "1"})
            path = content.notebook_path(lesson)
            click.echo("updated" if _store(path, _run(notebooks.read(path), environment)) else "unchanged")
        if not names:
            drop_unused(set(used.read_text().split()))


def _run(notebook: notebooks.Notebook, variables: dict[str, str]) -> Any:
    import nbformat
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError

    node = nbformat.reads(notebooks.dumps(notebook), as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        fixed = {"COURSE_MODEL": catalog.DEFAULT.name, "COURSE_HOME": str(settings.home())}
        fixed |= {"COURSE_STRICT": "", "COURSE_PROGRESS": str(Path(folder) / "progress.json")}
        fixed["COURSE_ANSWERS"] = "recorded" if settings.answers() == "recorded" else "auto"
        client = NotebookClient(node, record_timing=False, store_widget_state=False, coalesce_streams=True)
        client.extra_arguments = ["--IPKernelApp.log_level=ERROR"]
        try:
            return client.execute(cwd=folder, env=os.environ | fixed | variables)
        except CellExecutionError as error:
            raise CourseError(f"A cell failed, and the notebook was left as it was.\n{error}") from None


def _store(path: Path, executed: Any) -> bool:
    """Write the outputs that a reader without a kernel can use. Returns whether the file changed."""
    import nbformat

    executed.metadata.language_info = {"name": "python"}  # the full entry names the builder's Python version
    for cell in executed.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(_LIVE_WIDGET, None)
    text = nbformat.writes(executed) + "\n"
    changed = text.encode() != path.read_bytes()
    if changed:
        write_whole(path, text)
    return changed


def drop_unused(used: set[str]) -> None:
    """Delete recordings that no lesson uses, unless committed: learners hold copies of released lessons."""
    try:
        listing = ["git", "ls-tree", "--name-only", "HEAD"]
        released = subprocess.run(listing, cwd=recordings.FOLDER, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return  # with no history, any recording may have been released
    for file in recordings.FOLDER.glob("*.json"):
        if file.name not in used and file.name not in released:
            file.unlink()

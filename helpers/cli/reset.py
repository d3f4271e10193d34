import shutil
import tempfile
import time
from pathlib import Path

import click

from helpers import content
from helpers.cli import folder
from helpers.errors import InputError
from helpers.grading import course, store


@click.command("reset")
@click.argument("name", metavar="LESSON")
@click.argument("directory", metavar="[DIR]", type=folder.EXISTING, required=False)
def command(name: str, directory: Path | None) -> None:
    """Start LESSON afresh from its newest version. Your copy and progress go to DIR/backups first."""
    lesson = content.find_lesson(name)
    if directory is None and Path(name).is_file():
        directory = Path(name).resolve().parent
    directory = directory or folder.default()
    if folder.is_originals(directory):
        raise InputError(f"{directory} holds the course's originals. Name the folder with your copies.")
    directory.mkdir(exist_ok=True)
    progress = directory / store.FILE_NAME
    if kept := [file for file in (folder.lesson_file(directory, lesson), progress) if file.exists()]:
        (directory / "backups").mkdir(exist_ok=True)
        backup = tempfile.mkdtemp(prefix=f"{lesson}-{time.strftime('%Y-%m-%d-%H%M')}-", dir=directory / "backups")
        for file in kept:
            shutil.copy2(file, backup)
        click.echo(f"Your work is kept in {backup}.")
    if progress.exists():
        store.forget(progress, {item.name for item in course.items_in(course.exercises_path(lesson))})
    folder.copy_lesson(directory, lesson)
    click.echo(f"{lesson} is fresh. If it is open in JupyterLab, choose File > Reload Notebook from Disk.")

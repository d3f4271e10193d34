from pathlib import Path

import click

from helpers import content
from helpers.cli import folder
from helpers.errors import InputError
from helpers.files import write_whole
from helpers.grading import notebooks


@click.command("solve")
@click.argument("directory", metavar="DIR", type=folder.PATH)
def command(directory: Path) -> None:
    """Write every lesson to DIR with the solutions filled in."""
    targets = {lesson: folder.lesson_file(directory, lesson) for lesson in content.lessons()}
    if taken := [target.name for target in targets.values() if target.exists()]:
        raise InputError(f"{directory} already holds {', '.join(taken)}. Nothing was written. Name another folder.")
    directory.mkdir(parents=True, exist_ok=True)
    for lesson, target in targets.items():
        write_whole(target, notebooks.dumps(notebooks.solved(lesson)))
    click.echo(f"Wrote {len(targets)} solved notebooks to {directory}.")

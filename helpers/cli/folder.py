"""The learner's folder."""

from pathlib import Path

import click

from helpers import content, settings
from helpers.files import write_whole
from helpers.grading import notebooks

PATH = click.Path(file_okay=False, path_type=Path, resolve_path=True)
EXISTING = click.Path(exists=True, file_okay=False, path_type=Path, resolve_path=True)


def default() -> Path:
    """The folder that you are in, if lessons were copied there, and otherwise work/."""
    here = Path.cwd()
    signs = [here / settings.PROGRESS_FILE, *(lesson_file(here, lesson) for lesson in content.lessons())]
    if any(map(Path.exists, signs)) and not is_originals(here):
        return here
    return (content.root() if content.is_checkout() else here) / "work"


def is_originals(folder: Path) -> bool:
    return folder.resolve() == content.root() / "notebooks"


def lesson_file(folder: Path, lesson: str) -> Path:
    return folder / f"{lesson}.ipynb"


def copy_lesson(folder: Path, lesson: str) -> None:
    write_whole(lesson_file(folder, lesson), notebooks.dumps(notebooks.fresh_copy(lesson)))

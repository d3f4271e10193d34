"""Where the lessons and the data are, in a checkout or in an installed wheel."""

import re
from pathlib import Path

from helpers.errors import unknown

PACKAGE = Path(__file__).resolve().parent
DATA = PACKAGE / "data"
_PACKED = PACKAGE / "_content"


def is_checkout() -> bool:
    return not _PACKED.is_dir()


def root() -> Path:
    """The folder that holds notebooks/, exercises/ and solutions/."""
    return PACKAGE.parent if is_checkout() else _PACKED


def command() -> str:
    """How the user runs `llm-course`. In a checkout it is inside .venv, and start.py reaches it."""
    return "python start.py" if is_checkout() else "llm-course"


def lessons() -> list[str]:
    """Lesson names in course order, such as `01_tokens`."""
    return sorted(path.stem for path in (root() / "notebooks").glob("[0-9][0-9]_*.ipynb"))


def notebook_path(lesson: str) -> Path:
    return root() / "notebooks" / f"{lesson}.ipynb"


def title(lesson: str) -> str:
    number, words = lesson.split("_", 1)
    return f"{number} {words.replace('_', ' ').capitalize()}"


def find_lesson(text: str) -> str:
    """The lesson that `1`, `01`, `tokens` or `work/01_tokens.ipynb` means."""
    wanted = re.sub(r"[\s-]+", "_", Path(text).stem.lower())
    for lesson in lessons():
        if wanted.zfill(2) in (lesson, *lesson.split("_", 1)):
            return lesson
    raise unknown("lesson", text, lessons())

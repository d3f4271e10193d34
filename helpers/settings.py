"""Settings come from the environment, and then from the nearest `.env` at or above the working folder."""

import io
import os
import re
from functools import cache
from pathlib import Path

from dotenv import find_dotenv
from dotenv.parser import Binding, parse_stream
from platformdirs import user_cache_path

from helpers.errors import CourseError, unknown
from helpers.files import read_text

ANSWER_MODES = ("auto", "recorded", "live")
_PATHS = ("COURSE_HOME", "COURSE_PROGRESS")
PROGRESS_FILE = ".course-progress.json"
NOTEBOOK_FOLDER = Path.cwd()  # as it was on import, before any `%cd`
# `llm-course build` sets these for the kernels that it starts.
BUILD_USED = "COURSE_BUILD_USED"  # a file that collects the names of the recordings used
BUILD_AFRESH = "COURSE_BUILD_AFRESH"  # record again even where a recording exists


@cache
def _from_file() -> dict[str, str]:
    # Kept out of os.environ, so that `%env` cannot print a key into a notebook.
    path = find_dotenv(usecwd=True)
    if not path:
        return {}
    values = {}
    for line in parse_stream(io.StringIO(read_text(Path(path), max_megabytes=1))):
        if fault := _fault(line):
            text = line.original.string
            number = line.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise CourseError(f"Line {number} of {path} {fault}")
        if line.key:
            values[line.key] = line.value or ""
    # The command line and the notebooks run in different folders, and must agree on the place.
    return values | {name: str(Path(path).parent / _expanded(values[name])) for name in _PATHS if values.get(name)}


def _fault(line: Binding) -> str:
    if line.error or (line.key and (line.value is None or line.key.startswith("$"))):
        return "is not of the form NAME=value. Correct or delete it."
    if line.value and line.value[0] in "“”‘’":
        return "has curly quotes. Delete them, or type straight ones."
    if line.key in _PATHS and re.search(r"[\a-\r]", line.value or ""):
        return "has a backslash inside double quotes, where \\n means a new line. Delete the quotes."
    return ""


def _expanded(path: str) -> Path:
    return Path(os.path.expandvars(path)).expanduser()


def get(name: str, default: str = "") -> str:
    value = os.environ[name] if name in os.environ else _from_file().get(name, "")
    return value.strip() or default


def number(name: str, default: float) -> float:
    try:
        value = float(get(name, str(default)))
    except ValueError:
        value = -1
    if not value >= 0:
        raise CourseError(f"Set {name} to a plain number that is not negative, such as {default}.")
    return value


def answers() -> str:
    mode = get("COURSE_ANSWERS", "auto").lower()
    if mode not in ANSWER_MODES:
        raise unknown("COURSE_ANSWERS mode", mode, ANSWER_MODES)
    return mode


def strict() -> bool:
    return get("COURSE_STRICT").lower() in ("1", "true", "yes", "on")


def is_building() -> bool:
    return BUILD_USED in os.environ


def home() -> Path:
    """Where models and the engine's state are kept."""
    return _expanded(get("COURSE_HOME") or str(user_cache_path("llm-course", appauthor=False))).absolute()

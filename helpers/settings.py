"""Settings come from the environment, and then from the nearest `.env` at or above the working folder."""

import io
import os
from functools import cache
from pathlib import Path

from dotenv import find_dotenv
from dotenv.parser import parse_stream
from platformdirs import user_cache_path

from helpers.errors import CourseError, unknown
from helpers.files import read_text

ANSWER_MODES = ("auto", "recorded", "live")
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
        if line.error or (line.key and line.value is None):
            text = line.original.string
            number = line.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise CourseError(f"Line {number} of {path} is not of the form NAME=value. Correct or delete it.")
        if line.key:
            values[line.key] = line.value or ""
    return values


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
    return get("COURSE_STRICT").lower() in ("1", "true", "yes")


def is_building() -> bool:
    return BUILD_USED in os.environ


def home() -> Path:
    """Where models and the engine's state are kept."""
    return Path(get("COURSE_HOME") or user_cache_path("llm-course", appauthor=False)).expanduser().absolute()

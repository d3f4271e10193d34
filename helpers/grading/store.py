"""The progress file beside the learner's notebooks.

Format 1: {"format": 1, "exercises": {name: "passed" or "failed"}, "questions": {name: [choices, oldest first]}}
"""

import json
import uuid
from pathlib import Path
from typing import Any

from filelock import FileLock

from helpers import settings
from helpers.errors import CourseError
from helpers.files import write_whole

FILE_NAME = settings.PROGRESS_FILE
FORMAT = 1
EXERCISES, QUESTIONS = "exercises", "questions"
Progress = dict[str, Any]


class _Damaged(CourseError):
    pass


def default_path() -> Path:
    return Path(settings.get("COURSE_PROGRESS") or settings.NOTEBOOK_FOLDER / FILE_NAME)


def _empty() -> Progress:
    return {"format": FORMAT, EXERCISES: {}, QUESTIONS: {}}


def load(path: Path | None = None) -> Progress:
    path = path or default_path()
    try:
        progress = json.loads(path.read_bytes())
        if progress["format"] > FORMAT:
            raise CourseError(f"{path} comes from a newer release of the course. Update the course to use it.")
        return progress | {EXERCISES: dict(progress[EXERCISES]), QUESTIONS: dict(progress[QUESTIONS])}
    except FileNotFoundError:
        return _empty()
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError):
        raise _Damaged(f"{path} is damaged. Run your checks again to rebuild it.") from None


def _write(path: Path, progress: Progress) -> None:
    write_whole(path, json.dumps(progress, indent=1, ensure_ascii=False) + "\n")


def _lock(path: Path) -> FileLock:
    return FileLock(f"{path}.lock", timeout=10)


def save(section: str, name: str, value: Any) -> str:
    """Store one entry. Returns what the learner should be told, which is usually nothing."""
    path, remark = default_path(), ""
    try:
        with _lock(path):
            try:
                progress = load(path)
            except _Damaged:
                kept = path.replace(f"{path}.damaged-{uuid.uuid4().hex[:6]}")
                progress, remark = _empty(), f"Your progress file was damaged and is kept as {kept.name}."
            if progress[section].get(name) != value:
                progress[section][name] = value
                _write(path, progress)
    except CourseError as error:
        return f"Progress was not saved. {error}"
    except OSError as error:
        cause = error.strerror or "another program holds the file"
        return f"Progress was not saved in {path.parent}: {cause}. Put that right and run this again."
    return remark


def forget(path: Path, names: set[str]) -> None:
    with _lock(path):
        progress = load(path)
        for section in (EXERCISES, QUESTIONS):
            progress[section] = {name: value for name, value in progress[section].items() if name not in names}
        _write(path, progress)

"""The forms of a lesson's notebook: as shipped, as a learner's fresh copy, and solved."""

import hashlib
import json
from pathlib import Path
from typing import Any

from helpers import content
from helpers.grading import course

Notebook = dict[str, Any]
METADATA_KEY = "llm_course"  # holds {"format": 1, "lesson": name, "edition": hash} in a copy
ANSWER_TYPE = "application/vnd.llm-course.answer+json"  # of the output that stores a question's answer
_TAG = "exercise:"


def read(path: Path) -> Notebook:
    return dict(json.loads(path.read_bytes()))


def dumps(notebook: Notebook) -> str:
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def exercise_of(cell: dict[str, Any]) -> str | None:
    """The exercise whose answer belongs in `cell`."""
    return next((tag.removeprefix(_TAG) for tag in cell["metadata"].get("tags", []) if tag.startswith(_TAG)), None)


def declared_lesson(notebook: Notebook) -> str:
    """The lesson that a learner's copy says it is, or ""."""
    return str(notebook.get("metadata", {}).get(METADATA_KEY, {}).get("lesson", ""))


def _edition(notebook: Notebook) -> str:
    sources = ["".join(cell["source"]) for cell in notebook["cells"]]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()[:12]


def fresh_copy(lesson: str) -> Notebook:
    """The lesson without outputs, which would give the predictions away, and marked with its edition."""
    notebook = read(content.notebook_path(lesson))
    notebook["metadata"][METADATA_KEY] = {"format": 1, "lesson": lesson, "edition": _edition(notebook)}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook


def solved(lesson: str) -> Notebook:
    notebook, solutions = fresh_copy(lesson), course.solutions(lesson)
    for cell in notebook["cells"]:
        if name := exercise_of(cell):
            cell["source"] = solutions[name].code.splitlines(keepends=True)
    return notebook


def is_outdated(copy: Path, lesson: str) -> bool:
    try:
        edition = read(copy)["metadata"][METADATA_KEY]["edition"]
    except (OSError, ValueError, KeyError, TypeError):
        return False  # not a copy that we made, or not readable: nothing can be said
    return bool(edition != _edition(read(content.notebook_path(lesson))))

"""Find exercises, questions and solutions in the content folders. Nothing is registered anywhere."""

import re
import runpy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from helpers import content
from helpers.errors import unknown
from helpers.grading.items import Exercise, Question, deal_positions

Item = TypeVar("Item", Exercise, Question)


@dataclass
class Solution:
    explanation: list[str]  # paragraphs
    code: str


def exercises_path(lesson: str) -> Path:
    return content.root() / "exercises" / f"{lesson}.py"


def solutions_path(lesson: str) -> Path:
    return content.root() / "solutions" / f"{lesson}.py"


@cache
def items_in(path: Path) -> list[Exercise | Question]:
    """The exercises and questions at the top level of a file, alone or in lists."""
    values = runpy.run_path(str(path)).values()
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    deal_positions([item for item in flat if isinstance(item, Question)])
    return [item for item in flat if isinstance(item, (Exercise, Question))]


def items(lesson: str, kind: type[Item]) -> list[Item]:
    return [item for item in items_in(exercises_path(lesson)) if isinstance(item, kind)]


def find(name: str, kind: type[Item]) -> tuple[str, Item]:
    """The item called `name`, and its lesson."""
    # Files that mention the name come first, so that usually only one has to be run.
    lessons = sorted(
        content.lessons(), key=lambda one: f'"{name!s:.100}"' not in exercises_path(one).read_text("utf-8")
    )
    for lesson in lessons:
        for item in items(lesson, kind):
            if item.name == name:
                return lesson, item
    shown = name if isinstance(name, str) else getattr(name, "__name__", name)
    error = unknown(kind.__name__.lower(), shown, (item.name for one in lessons for item in items(one, kind)))
    raise error if isinstance(name, str) else type(error)(f'Give the name first, in quotes: "{shown!s:.60}".')


def solutions(lesson: str) -> dict[str, Solution]:
    """A solutions file has a `# %% name` line, then the explanation as comments, then the code."""
    source = solutions_path(lesson).read_text("utf-8")
    found = {}
    for name, comments, code in re.findall(r"^# %% (\w+)\n((?:#[^\n]*\n)+)(.*?)(?=^# %%|\Z)", source, re.M | re.S):
        paragraphs = re.sub(r"^# ?", "", comments, flags=re.M).split("\n\n")
        found[name] = Solution([" ".join(paragraph.split()) for paragraph in paragraphs], code.strip())
    return found

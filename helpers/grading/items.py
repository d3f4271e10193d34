"""The two kinds of graded item: code exercises and concept questions."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Check = Callable[[Any], None]  # takes the learner's answer, and raises Mistake if it is wrong


@dataclass
class Exercise:
    name: str
    title: str
    hints: list[str]
    core: bool
    check: Check


def exercise(name: str, title: str, hints: list[str], core: bool = False) -> Callable[[Check], Exercise]:
    """Make the decorated function the check of an exercise. Hints go from gentle to plain."""
    return lambda check: Exercise(name, title, hints, core, check)


@dataclass
class Question:
    name: str
    text: str
    right: dict[str, str]  # the one right choice, and the reason
    wrong: dict[str, str]  # each wrong choice, and the reason

    def choices(self) -> list[str]:
        """In a fixed order that does not depend on which one is right."""
        return sorted([*self.right, *self.wrong], key=lambda text: hashlib.sha256((self.name + text).encode()).digest())

    def reason(self, choice: str) -> str:
        return (self.right | self.wrong)[choice]

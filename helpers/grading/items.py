"""The two kinds of graded item: code exercises and concept questions."""

import random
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
    position: int = 0  # of the right choice; `deal_positions` sets it

    def choices(self) -> list[str]:
        wrong = list(self.wrong)
        position = self.position % (len(wrong) + 1)
        return [*wrong[:position], *self.right, *wrong[position:]]

    def reason(self, choice: str) -> str:
        return (self.right | self.wrong)[choice]


def deal_positions(questions: list[Question]) -> None:
    """Spread a lesson's right choices evenly over four positions, in a fixed order with no pattern."""
    for start in range(0, len(questions), 4):
        hand = questions[start : start + 4]
        chance = random.Random(hand[0].name)
        for question, position in zip(hand, sorted(range(4), key=lambda _: chance.random()), strict=False):
            question.position = position

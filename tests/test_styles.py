import re
from itertools import combinations

from helpers.content import PACKAGE

LESSON_SHEETS = ("tokens", "context", "tools", "structured", "sampling", "chat")


def classes(sheet):
    return set(re.findall(r"\.(lc-[\w-]+)", (PACKAGE / "styles" / f"{sheet}.css").read_text("utf-8")))


def test_no_two_lessons_style_the_same_class():
    """A stylesheet reaches the whole page, which holds every open notebook, or in the demo every widget."""
    shared = classes("theme") | classes("controls")
    clashes = {pair: classes(pair[0]) & classes(pair[1]) - shared for pair in combinations(LESSON_SHEETS, 2)}
    assert {pair: names for pair, names in clashes.items() if names} == {}

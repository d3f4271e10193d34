"""Concept questions: answered with a click, explained, and stored in the notebook.

The answer goes into an output of the question's cell, under ANSWER_TYPE, as
{"format": 1, "question": name, "choices": [each choice clicked, oldest first]}.

Only the page that ran the cell can update that output. After a reload, a click is kept in the
progress file, and its verdict waits until the cell is run again, which stores it in the notebook.
"""

from contextlib import suppress
from functools import partial
from string import ascii_uppercase
from typing import Any

import ipywidgets
from IPython.display import display

from helpers.errors import CourseError
from helpers.grading import course, feedback, store
from helpers.grading.items import Question
from helpers.grading.notebooks import ANSWER_TYPE
from helpers.grading.results import FAILED, PASSED
from helpers.markup import prose, shell, small_print
from helpers.panel import Panel, View, button, notice

_RUN_AGAIN = (
    "<b>Run this cell again to store answer {} and see if it is right.</b> "
    "The page was reloaded, so the click has not reached your notebook yet."
)
_REWORDED = "<p>You chose “{}”. The choices have been reworded since then, so try again.</p>"


class Quiz(Panel):
    def __init__(self, item: Question) -> None:
        self.item = item
        self.clicked = _saved_choices(item)
        self.receipt: Any = None  # the handle of the output that stores the answer
        self.page = _current_page()
        self.letters = dict(zip(item.choices(), ascii_uppercase, strict=False))
        self.buttons = {
            choice: button(f"{letter}. {choice.replace('`', '')}", partial(self.choose, choice), "lc-choice")
            for choice, letter in self.letters.items()
        }
        self.verdict = View()
        asked = View(f"<p><b>{prose(item.text)}</b></p>")
        super().__init__([asked, ipywidgets.VBox(list(self.buttons.values())), self.verdict], styles=["card"])
        self._draw()

    def __repr__(self) -> str:
        return f"Question({self.item.name!r})"

    def picture(self) -> str:
        choices = "".join(f"<li>{prose(choice)}</li>" for choice in self.letters)
        return f'<p><b>{prose(self.item.text)}</b></p><ol type="A">{choices}</ol>'

    def choose(self, choice: str) -> None:
        if self.clicked[-1:] != [choice]:
            self.clicked.append(choice)
        self._draw(store.save(store.QUESTIONS, self.item.name, self.clicked))
        if self.receipt:
            self.receipt.update(self.stored_answer(), raw=True)

    def _draw(self, remark: str = "") -> None:
        if not self.clicked:
            return
        last = self.clicked[-1]
        for choice, control in self.buttons.items():
            (control.add_class if choice == last else control.remove_class)("lc-chosen")
        if last not in self.letters:
            self.verdict.show(feedback.box(FAILED, "Your last answer was not it.", _REWORDED.format(prose(last))))
            return
        if _current_page() != self.page:
            self.verdict.show(notice(f"{_RUN_AGAIN.format(self.letters[last])} {prose(remark)}"))
            return
        right = last in self.item.right
        heading = f"{self.letters[last]} is {'right' if right else 'not it'}."
        body = f"<p>{prose(self.item.reason(last))} {prose(remark)}</p>"
        if right:
            others = (c for c in self.letters if c != last)
            reasons = "".join(f"<p><b>{self.letters[c]}.</b> {prose(self.item.reason(c))}</p>" for c in others)
            body += f'<details class="lc-fold"><summary>Why not the others?</summary>{reasons}</details>'
        self.verdict.show(feedback.box(PASSED if right else FAILED, heading, body))

    def stored_answer(self) -> dict[str, Any]:
        if not self.clicked:
            return small_print(
                "No answer stored in this notebook yet. If a click does not change this line, run the cell again."
            )
        answer = {"format": 1, "question": self.item.name, "choices": self.clicked}
        letter = self.letters.get(self.clicked[-1], "to the earlier wording")
        return small_print(f"Answer {letter} is stored in this notebook.") | {ANSWER_TYPE: answer}


def _current_page() -> str | None:
    """The id of the connection that sent the running cell or click. A reloaded page has a new one."""
    kernel = getattr(shell(), "kernel", None)
    return kernel.get_parent("shell").get("header", {}).get("session") if kernel else None


def _saved_choices(item: Question) -> list[str]:
    with suppress(CourseError):  # a click reports what is wrong with the progress file
        return list(store.load()[store.QUESTIONS].get(item.name, []))
    return []


def question(name: str) -> None:
    """Ask the concept question called `name`."""
    quiz = Quiz(course.find(name, Question)[1])
    display(quiz)
    quiz.receipt = display(quiz.stored_answer(), raw=True, display_id=True)

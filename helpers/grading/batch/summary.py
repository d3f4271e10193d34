"""The class summary: what to teach again, and which submissions need a look."""

from collections import Counter, defaultdict

from helpers.grading.batch.marks import RIGHT, Marks
from helpers.grading.results import FAILED, NOT_STARTED, PASSED
from helpers.markup import escape, page, prose, table

_MISTAKES_SHOWN = 15


class Tally:
    def __init__(self) -> None:
        self._exercises: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._mistakes: Counter[tuple[str, str]] = Counter()
        self._first_clicks: defaultdict[str, Counter[str]] = defaultdict(Counter)  # RIGHT, or a wrong choice
        self._files: defaultdict[tuple[str, str], list[str]] = defaultdict(list)  # by student and lesson
        self._ungraded: list[list[str]] = []

    def add(self, marks: Marks) -> None:
        if marks.error:
            self._ungraded.append([marks.student, marks.file, marks.error])
            return
        self._files[marks.student, marks.lesson].append(marks.file)
        for name, result in marks.results.items():
            self._exercises[marks.lesson, name][result.status] += 1
            if result.status == FAILED:
                self._mistakes[name, result.diagnosis] += 1
        for answer in marks.answers:
            for choice in answer.clicked[:1]:
                self._first_clicks[answer.question.text][RIGHT if choice in answer.question.right else choice] += 1

    def headlines(self) -> list[str]:
        graded = sum(map(len, self._files.values()))
        lines = [f"Graded {graded} of {graded + len(self._ungraded)} submissions."]
        if repeats := self._repeats():
            names = ", ".join(dict.fromkeys(student for student, *_ in repeats))
            lines.append(f"More than one notebook for a lesson, each with its own row: {names}.")
        return lines

    def page(self) -> str:
        mistakes = [
            [escape(name), prose(diagnosis), str(count)]
            for (name, diagnosis), count in self._mistakes.most_common(_MISTAKES_SHOWN)
        ]
        sections = [
            ("Not graded", ["Student", "File", "Why"], _escaped(self._ungraded)),
            ("Handed in more than once", ["Student", "Lesson", "Files"], _escaped(self._repeats())),
            ("Exercises, hardest first", ["Lesson", "Exercise", "Passed", "Failed", "Not started"], self._hardest()),
            ("Commonest mistakes", ["Exercise", "Diagnosis", "Notebooks"], mistakes),
            ("Questions, by the first click", ["Question", "Right", "Commonest wrong choice"], self._questions()),
        ]
        body = "".join(f"<h2>{heading}</h2>{table(header, rows)}" for heading, header, rows in sections if rows)
        return page("Class summary", f"<p>{self.headlines()[0]}</p>{body}")

    def _repeats(self) -> list[list[str]]:
        return [[*whose, ", ".join(files)] for whose, files in self._files.items() if len(files) > 1]

    def _hardest(self) -> list[list[str]]:
        """By the share of attempts that failed, so that an optional exercise that nobody tried comes last."""

        def failure_rate(key: tuple[str, str]) -> float:
            tally = self._exercises[key]
            return tally[FAILED] / attempts if (attempts := tally[PASSED] + tally[FAILED]) else -1

        return [
            [*map(escape, key), *(str(self._exercises[key][status]) for status in (PASSED, FAILED, NOT_STARTED))]
            for key in sorted(self._exercises, key=failure_rate, reverse=True)
        ]

    def _questions(self) -> list[list[str]]:
        rows = []
        for text, clicks in sorted(self._first_clicks.items(), key=lambda item: item[1][RIGHT] / item[1].total()):
            wrong = (f"{prose(choice)} ({count})" for choice, count in clicks.most_common() if choice != RIGHT)
            rows.append([prose(text), f"{clicks[RIGHT]}&nbsp;of&nbsp;{clicks.total()}", next(wrong, "")])
        return rows


def _escaped(rows: list[list[str]]) -> list[list[str]]:
    return [list(map(escape, row)) for row in rows]

"""Write the gradebook, a feedback page for each notebook, and the class summary."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

from helpers.files import write_whole
from helpers.grading import feedback
from helpers.grading.batch import summary
from helpers.grading.batch.marks import COLUMNS, RIGHT, Marks
from helpers.grading.results import NOT_STARTED, Result
from helpers.markup import escape, page, printable, prose, table


def _as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    if not isinstance(value, str):
        return value
    return printable("'" + value if re.match(r"[\t\r]|\s*[=+\-@＝＋－＠]", value) else value)


class Reports:
    def __init__(self, gradebook: Path) -> None:
        self.gradebook = gradebook
        self.pages = gradebook.with_name(f"{gradebook.stem}-feedback")
        self.summary = gradebook.with_name(f"{gradebook.stem}-summary.html")
        self.rows: list[dict[str, object]] = []
        self._tally = summary.Tally()

    def add(self, marks: Marks) -> None:
        label = re.sub(r"\W+", "_", f"{marks.student[:40]} {marks.lesson}").strip("_")
        file = self.pages / f"{len(self.rows) + 1:03}_{label}.html"
        self.pages.mkdir(parents=True, exist_ok=True)
        write_whole(file, _feedback_page(marks))
        right = sum(answer.verdict == RIGHT for answer in marks.answers)
        scores = [marks.passed, len(marks.results), right, len(marks.answers)] if marks.lesson else [""] * 4
        values = [marks.student, marks.file, marks.lesson, *scores, marks.error, file.name]
        row: dict[str, object] = dict(zip(COLUMNS, values, strict=True))
        row |= {name: result.status for name, result in marks.results.items()}
        self.rows.append(row | {answer.question.name: answer.verdict for answer in marks.answers})
        self._tally.add(marks)

    def finish(self) -> list[str]:
        """Write the gradebook and the summary. Returns what the instructor should be told."""
        by_lesson = sorted(self.rows, key=lambda row: str(row["lesson"]))
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(name for row in by_lesson for name in row)))
        writer.writeheader()
        writer.writerows({name: _as_text(value) for name, value in row.items()} for row in self.rows)
        write_whole(self.summary, self._tally.page())
        write_whole(self.gradebook, "\ufeff" + text.getvalue())  # the mark tells Excel that it is UTF-8
        current = {row["feedback"] for row in self.rows}
        for file in self.pages.glob("[0-9][0-9][0-9]*_*.html"):
            if file.name not in current:
                file.unlink()  # an earlier run's page could be sent to a student by mistake
        return self._tally.headlines()


def _feedback_page(marks: Marks) -> str:
    body = f"<p>{escape(marks.file)}</p>"
    if marks.error:
        body += f"<p><b>{escape(marks.error)}</b></p>"
    if marks.results:
        body += f"<h2>Exercises: {marks.passed} of {len(marks.results)} passed</h2>"
        body += "".join(map(_card, marks.results.values()))
    if marks.answers:
        rows = [[prose(answer.question.text), answer.verdict] for answer in marks.answers]
        body += "<h2>Questions</h2>" + table(["Question", "Answer"], rows)
    if marks.cell_errors:
        rows = [
            [str(cell.number), f"<code>{escape(cell.source.strip().splitlines()[0][:60])}</code>", escape(cell.error)]
            for cell in marks.cell_errors
            if cell.source.strip()
        ]
        body += "<h2>Cells with errors</h2>" + table(["Cell", "First line", "What happened"], rows)
    return page(f"{marks.student}: {marks.lesson}" if marks.lesson else marks.student, body)


def _card(result: Result) -> str:
    if result.status == NOT_STARTED and not result.diagnosis:
        result = replace(result, diagnosis="The notebook holds no answer to this exercise.")
    return feedback.card(result).html

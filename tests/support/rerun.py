"""A learner scrolls up and runs a cell again. A later cell must not have changed what it works on."""

from tests.support.kernel import text_of


def _results(outputs):
    return text_of([output for output in outputs if output.output_type != "display_data"])


def cells_that_change_when_run_again(lesson):
    """Runs the lesson's cells once more, last first, and returns the ids of those that give another result."""
    skipped = ("answer-", "check-", "help-", "progress")
    cells = [cell for cell in lesson.cells.values() if cell.cell_type == "code" and not cell.id.startswith(skipped)]
    return [cell.id for cell in reversed(cells) if _results(lesson.run(cell.source)) != _results(cell.outputs)]

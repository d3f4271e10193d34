import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click
from tqdm import tqdm

from helpers.cli import folder
from helpers.errors import InputError
from helpers.grading.batch import marks, submissions, supervisor
from helpers.grading.batch.reports import Reports
from helpers.grading.batch.supervisor import Limits

_POSITIVE = click.IntRange(min=1)


@click.command("grade", context_settings={"show_default": True})
@click.argument("source", metavar="DIR_OR_ZIP", type=click.Path(exists=True, path_type=Path, resolve_path=True))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="grades.csv", help="The gradebook.")
@click.option("--exercises", type=folder.EXISTING, help="Grade the exercises in this folder instead of the course's.")
@click.option("--jobs", type=_POSITIVE, default=min(os.cpu_count() or 1, 8), help="Notebooks graded at once.")
@click.option("--seconds", type=_POSITIVE, default=Limits.seconds, help="Time limit for each cell and check.")
@click.option("--megabytes", type=_POSITIVE, default=Limits.megabytes, help="Memory limit for each notebook.")
@click.option("--zip-encoding", default="utf-8", help="Of file names in a zip that does not say.")
def command(
    source: Path, out: Path, exercises: Path | None, jobs: int, seconds: int, megabytes: int, zip_encoding: str
) -> None:
    """Grade notebooks. This runs the students' code as you, and is no sandbox."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, not {out.name}.")
    reports = Reports(out)
    mark = partial(marks.mark, among=marks.assignments(exercises), limits=Limits(seconds, megabytes))
    with tempfile.TemporaryDirectory() as scratch, supervisor.without_secrets(), ThreadPoolExecutor(jobs) as pool:
        ours = [path.resolve() for path in (out, reports.pages, reports.summary)]
        handed_in = submissions.find(source, Path(scratch), zip_encoding, skip=ours)
        try:
            for marked in tqdm(pool.map(mark, handed_in), total=len(handed_in), unit="notebook", disable=None):
                reports.add(marked)
        finally:
            pool.shutdown(cancel_futures=True)
    click.echo("\n".join(reports.finish()))
    click.echo(f"Marks: {out}\nFeedback: {reports.pages}\nClass summary: {reports.summary}")

"""`llm-course grade` beside nbclient on the same cores, and how its time and memory scale. It needs Linux.

python -m benchmarks.grading                               100 beside nbclient, then 30 and 300 alone
python -m benchmarks.grading --compare 7 --scale 3 6       a quick trial
"""

import argparse
import csv
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from nbclient import NotebookClient

from helpers import content
from helpers.grading import notebooks
from helpers.grading.results import PASSED

JOBS = os.cpu_count() or 1
Passes = dict[str, set[str]]  # the exercises that each file passed


def write_class(folder: Path, size: int) -> list[Path]:
    """Every lesson in turn, with each exercise solved, untouched, wrong or a syntax error, at random."""
    chance, lessons = random.Random(0), content.lessons()
    folder.mkdir()
    for number in range(size):
        lesson = lessons[number % len(lessons)]
        notebook = notebooks.fresh_copy(lesson)
        for cell, solved in zip(notebook["cells"], notebooks.solved(lesson)["cells"], strict=True):
            if name := notebooks.exercise_of(cell):
                wrong = f"def {name}(*arguments, **options):\n    return 0"
                forms = [solved["source"], cell["source"], wrong, wrong.replace(":", "")]
                [cell["source"]] = chance.choices(forms, [12, 3, 4, 1])
        (folder / f"student {number}.ipynb").write_text(notebooks.dumps(notebook), "utf-8")
    return sorted(folder.iterdir())


def with_nbclient(file: Path) -> set[str]:
    """The exercises whose checks pass when the notebook runs in a kernel."""
    notebook = nbformat.read(file, as_version=4)
    client = NotebookClient(notebook, allow_errors=True, extra_arguments=["--IPKernelApp.log_level=ERROR"])
    with tempfile.TemporaryDirectory() as folder:
        fixed = {"COURSE_ANSWERS": "recorded", "COURSE_MODEL": "", "COURSE_HOME": folder, "OPENBLAS_NUM_THREADS": "1"}
        client.execute(cwd=folder, env=os.environ | fixed)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)
    return set(re.findall(r"^Passed: (\w+)", shown, re.MULTILINE))


def with_grade(folder: Path) -> tuple[Passes, float]:
    """The marks and the seconds taken. Prints the peak of the proportional memory of all its processes."""
    out, peak = folder.with_suffix(".csv"), 0
    command = [sys.executable, "-m", "helpers.cli", "grade", str(folder), "--out", str(out), "--jobs", str(JOBS)]
    started = time.perf_counter()
    grader = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while grader.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_full_info().pss for one in [grader, *grader.children(recursive=True)]))
        time.sleep(0.25)
    seconds = time.perf_counter() - started
    with out.open(encoding="utf-8-sig") as file:
        passes = {row["file"]: {name for name in row if row[name] == PASSED} for row in csv.DictReader(file)}
    report("grade", len(passes), seconds, f"peak {peak / 1e6:.0f} MB")
    return passes, seconds


def report(tool: str, size: int, seconds: float, remark: str) -> None:
    print(f"{tool:9}{size:4} notebooks {seconds:7.1f} s {seconds / size:6.2f} s each   {remark}", flush=True)


def compare(folder: Path, size: int) -> bool:
    files = write_class(folder, size)
    ours, our_seconds = with_grade(folder)
    started = time.perf_counter()
    with ProcessPoolExecutor(JOBS) as pool:
        theirs = {file.name: passed for file, passed in zip(files, pool.map(with_nbclient, files), strict=True)}
    seconds = time.perf_counter() - started
    report("nbclient", size, seconds, f"{seconds / our_seconds:.1f} times as long")
    differences = {file: ours[file] ^ passed for file, passed in theirs.items() if ours[file] != passed}
    print(
        f"Marks differ: {differences}" if differences else f"Both pass the same {sum(map(len, ours.values()))} answers."
    )
    return not differences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--compare", type=int, default=100, help="notebooks to run beside nbclient, or 0")
    parser.add_argument("--scale", type=int, nargs="*", default=[30, 300], help="sizes of class to grade alone")
    options = parser.parse_args()
    print(f"{JOBS} notebooks at a time, start-up included")
    with tempfile.TemporaryDirectory() as scratch:
        agreed = not options.compare or compare(Path(scratch) / "compared", options.compare)
        for size in options.scale:
            write_class(Path(scratch) / str(size), size)
            with_grade(Path(scratch) / str(size))
    sys.exit(0 if agreed else 1)


if __name__ == "__main__":
    main()

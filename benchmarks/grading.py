"""`llm-course grade` beside nbclient on the same cores, and how it scales.

python -m benchmarks.grading [SUBMISSIONS]          both, and whether their marks agree
python -m benchmarks.grading SUBMISSIONS alone      `llm-course grade` only
"""

import csv
import os
import random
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

JOBS = os.cpu_count() or 1


def write_class(folder: Path, size: int) -> None:
    """Every lesson in turn, with each exercise solved, untouched or wrong at random."""
    chance, lessons = random.Random(0), content.lessons()
    for number in range(size):
        lesson = lessons[number % len(lessons)]
        notebook = notebooks.fresh_copy(lesson)
        for cell, solved in zip(notebook["cells"], notebooks.solved(lesson)["cells"], strict=True):
            if name := notebooks.exercise_of(cell):
                wrong = f"def {name}(*arguments, **options):\n    return 0"
                cell["source"] = chance.choices([solved["source"], cell["source"], wrong], [6, 2, 2])[0]
        (folder / f"student {number}.ipynb").write_text(notebooks.dumps(notebook), "utf-8")


def with_nbclient(file: Path) -> int:
    """The number of checks that pass when the notebook runs in a kernel."""
    with tempfile.TemporaryDirectory() as folder:
        notebook = nbformat.read(file, as_version=4)
        client = NotebookClient(notebook, allow_errors=True, extra_arguments=["--IPKernelApp.log_level=ERROR"])
        client.execute(cwd=folder, env=os.environ | {"COURSE_ANSWERS": "recorded"})
    shown = [
        output.get("data", {}).get("text/plain", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    return sum(text.startswith("Passed: ") for text in shown)


def with_grade(folder: Path) -> tuple[dict[str, int], float]:
    """The marks, and the peak proportional memory of all its processes in MB (Linux)."""
    out = folder / "marks.csv"
    command = [sys.executable, "-m", "helpers.cli", "grade", str(folder), "--out", str(out), "--jobs", str(JOBS)]
    grader, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while grader.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_full_info().pss for one in [grader, *grader.children(recursive=True)]))
        time.sleep(0.5)
    with out.open(encoding="utf-8-sig") as file:
        return {row["file"]: int(row["passed"]) for row in csv.DictReader(file)}, peak / 1e6


def main(size: int, alone: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_class(folder, size)
        started = time.perf_counter()
        marks, megabytes = with_grade(folder)
        ours = time.perf_counter() - started
        print(f"grade     {size} notebooks  {ours:.1f} s  {ours / size:.2f} s each  peak {megabytes:.0f} MB")
        if not alone:
            started = time.perf_counter()
            with ProcessPoolExecutor(JOBS) as pool:
                same = list(pool.map(with_nbclient, [folder / name for name in marks])) == list(marks.values())
            theirs = time.perf_counter() - started
            print(f"nbclient  {size} notebooks  {theirs:.1f} s  {theirs / ours:.1f} times as long  same marks: {same}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100, "alone" in sys.argv)

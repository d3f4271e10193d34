"""How long `import helpers` and each exercise's check take: python -m benchmarks.checks"""

import contextlib
import io
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import helpers
from helpers import content
from helpers.grading import course
from helpers.grading.items import Exercise

IMPORT = """
import sys, time
started = time.perf_counter()
import helpers
heavy = [name for name in ("openai", "pandas", "matplotlib", "xllamacpp") if name in sys.modules]
print(f"import helpers: {1000 * (time.perf_counter() - started):.0f} ms; heavy libraries loaded: {heavy}")
"""


def milliseconds(name: str, answer: Any) -> float:
    started = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        assert helpers.check(name, answer).status == "passed"
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    subprocess.run([sys.executable, "-c", IMPORT], check=True)
    print(f"{'exercise':34}{'first':>8}{'later':>8}  (ms; the first includes imports and loading vocabularies)")
    for lesson in content.lessons():
        answers = runpy.run_path(str(course.solutions_path(lesson)))
        for exercise in course.items(lesson, Exercise):
            first, *later = (milliseconds(exercise.name, answers[exercise.name]) for _ in range(6))
            print(f"{lesson[:2]} {exercise.name:31}{first:8.0f}{statistics.median(later):8.0f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["COURSE_PROGRESS"] = str(Path(scratch) / "progress.json")
        main()

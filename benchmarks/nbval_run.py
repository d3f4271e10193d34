"""`pytest --nbval` on the lessons, beside notebooks that only import each lesson's libraries and draw one plot.

The baseline "same" imports every dependency that the lesson loads. "main" keeps to the ones in `MAIN`.
"""

import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib import metadata
from pathlib import Path

import nbformat

from benchmarks.side_by_side import compare
from helpers import content
from tests.support.kernel import kernel

ROUNDS = 5
MAIN = {"ipywidgets", "matplotlib", "numpy", "openai", "pandas", "pydantic", "tiktoken", "tokenizers"}
PLOT = "import matplotlib.pyplot as plt\n\nplt.bar(range(12), range(12))\nplt.show()"


def dependencies() -> set[str]:
    """The import names of the libraries that the course declares."""
    declared = {re.split(r"[^\w-]", line)[0].replace("_", "-") for line in metadata.requires("llm-course") or ()}
    packages = metadata.packages_distributions()
    return {name for name in packages if any(one.lower().replace("_", "-") in declared for one in packages[name])}


def libraries(lesson: str) -> set[str]:
    notebook = nbformat.read(content.notebook_path(lesson), as_version=4)
    with tempfile.TemporaryDirectory() as folder, kernel(Path(folder), notebook, COURSE_ANSWERS="recorded") as running:
        running.run_all()
        return dependencies() & set(running.value("list(__import__('sys').modules)"))


def write_baseline(file: Path, imported: set[str]) -> Path:
    sources = [f"import {', '.join(sorted(imported))}", PLOT]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, file)
    return file


def seconds(notebooks: list[Path]) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", *map(str, notebooks)]
    subprocess.run(command, cwd=notebooks[0].parent, capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> None:
    loaded = {lesson: libraries(lesson) for lesson in content.lessons()}
    with tempfile.TemporaryDirectory() as scratch:
        same = [write_baseline(Path(scratch, f"same_{name}.ipynb"), loaded[name]) for name in loaded]
        fewer = [write_baseline(Path(scratch, f"main_{name}.ipynb"), loaded[name] & MAIN) for name in loaded]
        ours = [content.notebook_path(lesson) for lesson in loaded]
        compare(ROUNDS, lessons=partial(seconds, ours), same=partial(seconds, same), main=partial(seconds, fewer))


if __name__ == "__main__":
    main()

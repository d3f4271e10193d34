"""`pytest --nbval` on the lessons, beside notebooks that only import each lesson's libraries and draw one plot."""

import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import nbformat

from benchmarks.side_by_side import compare
from helpers import content

ROUNDS = 5
# The libraries that a lesson uses through `helpers`, without importing them itself.
INDIRECT = "import ipywidgets, openai, tiktoken, tokenizers"
PLOT = "import matplotlib.pyplot as plt\n\nplt.bar(range(12), range(12))\nplt.show()"


def write_baseline(lesson: str, folder: Path) -> Path:
    cells = nbformat.read(content.notebook_path(lesson), as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    imports = re.findall(r"^(?:import|from) (?!helpers).*", code, re.MULTILINE)
    sources = ["\n".join([*imports, INDIRECT]), PLOT]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / f"{lesson}.ipynb")
    return folder / f"{lesson}.ipynb"


def seconds(notebooks: list[Path]) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", *map(str, notebooks)]
    subprocess.run(command, cwd=notebooks[0].parent, capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> None:
    lessons = content.lessons()
    with tempfile.TemporaryDirectory() as scratch:
        baseline = [write_baseline(lesson, Path(scratch)) for lesson in lessons]
        ours = [content.notebook_path(lesson) for lesson in lessons]
        compare(ROUNDS, lessons=partial(seconds, ours), baseline=partial(seconds, baseline))


if __name__ == "__main__":
    main()

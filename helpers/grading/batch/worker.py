"""The process in which one submission runs."""

import json
import os
import sys
from dataclasses import asdict
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import helpers
from helpers.grading import course, guard
from helpers.grading.items import Exercise
from helpers.grading.results import NOT_STARTED, Result, judge

_QUIET = {"HistoryManager": {"enabled": False}, "DisplayFormatter": {"active_types": ["text/plain"]}}


class _Shell(InteractiveShell):
    """Runs cells as a kernel does, but shows nothing and starts no programs, such as `!pip install`."""

    def system(self, command: str) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass


def _isolate(folder: str) -> None:
    os.chdir(folder)
    Path(".env").touch()  # ends the search for settings here
    os.environ.update(HOME=folder, USERPROFILE=folder, IPYTHONDIR=folder, COURSE_HOME=folder, TMPDIR=folder)
    os.environ["COURSE_PROGRESS"] = str(Path(folder) / "progress.json")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())


def run(
    cells: dict[int, str], exercises: Path, names: list[str], seconds: float, folder: str, parent: Connection
) -> None:
    """Run the cells, then judge each named exercise. Each step is announced, so the parent knows what hung."""

    def tell(**message: Any) -> None:
        parent.send_bytes(json.dumps(message).encode())

    _isolate(folder)
    guard.SECONDS = seconds
    checks = {item.name: item for item in course.items_in(exercises) if isinstance(item, Exercise)}
    for name in ("hint", "solution", "question", "progress"):
        setattr(helpers, name, lambda *_, **__: None)
    # A notebook's own checks count for nothing, and would only meet an endless loop twice.
    vars(helpers).update(check=lambda name, *_: Result(name, NOT_STARTED), passes=lambda *_, **__: False)
    shell = _Shell.instance(config=Config(_QUIET))
    for number, source in cells.items():
        tell(cell=number)
        outcome = shell.run_cell(source, silent=True)
        if error := outcome.error_before_exec or outcome.error_in_exec:
            tell(cell=number, error=f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}")
    for name in names:
        tell(check=name)
        result = asdict(judge(checks[name], shell.user_ns[name])) if name in shell.user_ns else None
        tell(check=name, result=result)
    tell(done=True)
    os._exit(0)  # without waiting for threads that the submission left running

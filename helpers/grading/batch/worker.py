"""The process in which one submission runs."""

import getpass
import json
import os
import sys
import time
from dataclasses import asdict
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

import helpers
from helpers import settings
from helpers.grading import course, guard
from helpers.grading.items import Exercise
from helpers.grading.results import NOT_STARTED, Result, judge
from helpers.model.recordings import NotRecorded

_QUIET = {"HistoryManager": {"enabled": False}, "DisplayFormatter": {"active_types": ["text/plain"]}}


class _Shell(InteractiveShell):
    """Runs cells as a kernel does, but shows nothing and starts no programs, such as `!pip install`."""

    errors: list[BaseException]  # of the current cell

    def first_error(self, source: str) -> BaseException | None:
        self.errors = []
        outcome = self.run_cell(source, silent=True)
        return outcome.error_before_exec or next(iter(self.errors), None)

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one statement, and go on if it fails: it may need only Colab, a key or a file that the student had."""
        if await super().run_code(code_obj, result, async_=async_):
            self.errors.append(result.error_in_exec)
        return False

    def system(self, command: str) -> None:
        pass

    def getoutput(self, *_: Any, **__: Any) -> list[str]:
        return []

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        return None, "agg"

    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass


def _isolate(folder: str) -> None:
    os.chdir(folder)
    os.environ.update(HOME=folder, USERPROFILE=folder, IPYTHONDIR=folder, TMPDIR=folder)
    # No `.env` is read, and a student's `%env COURSE_ANSWERS=live` downloads nothing.
    fixed = {"COURSE_ANSWERS": "recorded", "COURSE_HOME": folder, "COURSE_PROGRESS": f"{folder}/progress.json"}
    vars(settings).update(get=lambda name, default="": fixed.get(name, default))
    vars(getpass).update(getpass=lambda *_, **__: input())  # the real one would ask in the instructor's terminal
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere, stream.fileno())


def _describe(error: BaseException) -> str:
    if isinstance(error, NotRecorded):
        return "A request has no recording, and no model runs during grading. The rest of the cell was run."
    message = f"{error.msg} (line {error.lineno})" if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {message.partition(chr(10))[0][:200]}".removesuffix(": ")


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
        if error := shell.first_error(source):
            tell(cell=number, error=_describe(error))
    for name in names:
        tell(check=name)
        result = asdict(judge(checks[name], shell.user_ns[name])) if name in shell.user_ns else None
        tell(check=name, result=result)
    tell(done=True)
    time.sleep(60)  # the parent ends this process, after finding any that it started
    os._exit(0)  # without waiting for threads that the submission left running

"""Run one submission in a process of its own. A cell that hangs or kills it is left out of the next try."""

import json
import multiprocessing
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

from helpers.grading.results import FAILED, NOT_STARTED, Result

MAX_TRIES = 12
_START_SECONDS = 120
_INHERITED = ("PATH", "PYTHONPATH", "LANG", "LC_ALL", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "HOME", "USERPROFILE")
_FIXED = {"MPLBACKEND": "agg", "OPENBLAS_NUM_THREADS": "1"}
_processes: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")


@dataclass
class Limits:
    seconds: int = 10  # for each cell and each check
    megabytes: int = 2000


@dataclass
class Run:
    results: dict[str, Result] = field(default_factory=dict)
    cell_errors: dict[int, str] = field(default_factory=dict)
    gave_up: bool = False


@contextmanager
def without_secrets() -> Iterator[None]:
    """Workers that start inside this block inherit no key or other setting."""
    if os.name != "nt":
        _processes.set_forkserver_preload(["helpers.grading.batch.preload"])
    kept = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    with patch.dict(os.environ, kept | _FIXED, clear=True):
        yield


def run(cells: dict[int, str], exercises: Path, names: list[str], limits: Limits) -> Run:
    outcome, cells = Run(), dict(cells)
    for _ in range(MAX_TRIES):
        waiting = [name for name in names if name not in outcome.results]
        step, fate = _try(cells, exercises, waiting, limits, outcome)
        if not fate:
            return outcome
        if "cell" in step:
            del cells[step["cell"]]
            outcome.cell_errors[step["cell"]] = f"The cell {fate}, and was left out."
        elif "check" in step:
            outcome.results.setdefault(step["check"], Result(step["check"], FAILED, f"Your code {fate}."))
    outcome.gave_up = True
    return outcome


def _work(*arguments: Any) -> None:
    # Windows cannot fork, so it preloads here. Otherwise the imports would count against the first cell's time.
    from helpers.grading.batch import preload, worker  # noqa: F401

    worker.run(*arguments)


def _try(cells: dict[int, str], exercises: Path, names: list[str], limits: Limits, outcome: Run) -> tuple[dict, str]:
    """The last step that began, and what befell it. That is nothing if the worker finished."""
    receiver, sender = _processes.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, receiver:
        worker = _processes.Process(target=_work, args=(cells, exercises, names, limits.seconds, folder, sender))
        worker.start()
        sender.close()
        try:
            return _follow(worker.pid, receiver, limits, outcome)
        finally:
            with suppress(psutil.Error):
                for child in psutil.Process(worker.pid).children(recursive=True):
                    child.kill()
            worker.kill()
            worker.join()
            worker.close()


def _follow(pid: int, receiver: Any, limits: Limits, outcome: Run) -> tuple[dict, str]:
    step: dict[str, Any] = {}
    deadline = time.monotonic() + _START_SECONDS
    try:
        while "done" not in step:
            if receiver.poll(0.05):
                step = json.loads(receiver.recv_bytes())
                _note(step, outcome)
                # A check ends a loop by itself, with a better message, if it is given a moment.
                deadline = time.monotonic() + limits.seconds + 3 * ("check" in step)
            elif time.monotonic() > deadline:
                return step, f"was still running after {limits.seconds:g} seconds"
            elif psutil.Process(pid).memory_info().rss > limits.megabytes * 1e6:
                return step, f"took more than {limits.megabytes} MB of memory"
    except (EOFError, OSError, psutil.Error):
        return step, "made Python crash or exit"
    return step, ""


def _note(step: dict[str, Any], outcome: Run) -> None:
    if "error" in step:
        outcome.cell_errors[step["cell"]] = step["error"]
    elif step.get("result"):
        outcome.results[step["check"]] = Result(**step["result"])
    elif "result" in step:
        name = step["check"]
        outcome.results[name] = Result(name, NOT_STARTED, f"Nothing called `{name}` exists after the notebook has run.")

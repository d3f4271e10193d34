"""Run a learner's code so that an endless loop ends in a message and the kernel lives on.

The code runs in a daemon thread. Signals and trace functions cannot leave a loop with a bare `except:`.
"""

import contextlib
import ctypes
import io
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

SECONDS: float = 10
MAX_MEMORY_GROWTH = 1_000_000_000
MAX_PRINTED = 2000  # characters
_thread = threading.local()


class Stopped(BaseException):
    """Raised inside the learner's code to end it."""


@dataclass
class Outcome:
    error: BaseException | None = None
    overran: str = ""  # the limit that was passed, in words
    still_running: bool = False
    last_call: str = ""
    printed: str = ""


class _FirstPrinted(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: MAX_PRINTED - self.tell()])
        return len(text)


def now_running(call: str) -> None:
    if outcome := getattr(_thread, "outcome", None):
        outcome.last_call = call


def run(work: Callable[[], None]) -> Outcome:
    outcome = Outcome()

    def guarded() -> None:
        _thread.outcome = outcome
        try:
            work()
        except BaseException as error:
            outcome.error = error

    worker = threading.Thread(target=guarded, daemon=True)
    printed = _FirstPrinted()
    with contextlib.redirect_stdout(printed):
        try:
            outcome.overran = _watch(worker)
        finally:
            outcome.still_running = not _stop(worker)
    outcome.printed = printed.getvalue()
    return outcome


def _watch(worker: threading.Thread) -> str:
    process = psutil.Process()
    memory_limit = process.memory_info().rss + MAX_MEMORY_GROWTH
    deadline = time.monotonic() + SECONDS
    worker.start()
    while True:
        worker.join(0.02)
        if not worker.is_alive():
            return ""
        if time.monotonic() > deadline:
            return f"was still running after {SECONDS:g} seconds"
        if process.memory_info().rss > memory_limit:
            return f"took more than {MAX_MEMORY_GROWTH // 10**9} GB of memory"


def _stop(worker: threading.Thread) -> bool:
    # Raised again and again, since a bare `except:` swallows all that land inside its `try`.
    deadline = time.monotonic() + 2
    while worker.is_alive() and time.monotonic() < deadline:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(worker.ident or 0), ctypes.py_object(Stopped))
        worker.join(0.001)
    return not worker.is_alive()


def _ignore_stopped(report: threading.ExceptHookArgs, previous: Callable = threading.excepthook) -> None:
    if report.exc_type is not Stopped:  # one can land just after `guarded` has caught another
        previous(report)


threading.excepthook = _ignore_stopped

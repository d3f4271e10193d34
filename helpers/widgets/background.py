"""Slow work behind a widget, of which only the newest request matters."""

import threading
from collections.abc import Callable

from helpers.model import origins


class Newest:
    """Runs one job at a time in a thread. A new job cancels the one before, which may never start."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._cancelled = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, job: Callable[[threading.Event], None], delay: float = 0) -> None:
        """`job` gets an event that is set once its results are no longer wanted."""
        self.cancel()
        cancelled = self._cancelled = threading.Event()

        def run() -> None:
            cancelled.wait(delay)
            if cancelled.is_set():
                return
            with self._turn, origins.uncaptioned():
                if not cancelled.is_set():
                    job(cancelled)

        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

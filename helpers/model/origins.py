"""Tell the learner where each cell's answers came from, and that a slow call is working."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from helpers import settings
from helpers.markup import shell, small_print
from helpers.model import catalog

RECORDED, LOCAL, HOSTED = "recorded", "local", "hosted"
_PHRASES = {
    RECORDED: "recorded from {}",
    LOCAL: "live from {} on this computer",
    HOSTED: "from {} on a hosted server",
}
_SECONDS_BETWEEN_UPDATES = 0.5


def describe(source: str, model: str) -> str:
    if source == LOCAL and model in catalog.CHAT_MODELS and settings.get("COURSE_ENGINE_URL"):
        return f"live from {model} on your class's server"
    return _PHRASES[source].format(model)


def origin(response: Any) -> str:
    """Where a response or streamed chunk came from: "recorded", "local" or "hosted"."""
    fingerprint = getattr(response, "system_fingerprint", None)
    return fingerprint if fingerprint in (RECORDED, LOCAL) else HOSTED


class _Caption:
    """The line of small print in the output of the cell that is running."""

    def __init__(self) -> None:
        self.answers: Counter[tuple[str, str]] = Counter()
        self.remark = ""
        self.handle: Any = None
        self.updated = 0.0

    def write(self, text: str) -> None:
        from IPython.display import display

        bundle = small_print(text)
        if self.handle:
            self.handle.update(bundle, raw=True)
        else:
            self.handle = display(bundle, raw=True, display_id=True)
        self.updated = time.monotonic()

    def finish(self) -> None:
        parts = [
            f"{'Answer' if count == 1 else f'{count} answers'} {describe(source, model)}."
            for (source, model), count in self.answers.items()
        ]
        if parts or self.handle:
            self.write(" ".join([*parts, self.remark]).strip())


_caption: _Caption | None = None  # None between cells, so that widgets' calls write no caption
_watching = False
_silenced = ContextVar("silenced", default=False)


def _open_caption(*_: object) -> None:
    global _caption
    _caption = _Caption()


def _close_caption(*_: object) -> None:
    global _caption
    caption, _caption = _caption, None
    if caption:
        caption.finish()


def watch_cells() -> None:
    """Caption every cell from this one on."""
    global _watching
    if shell() and not _watching:
        _watching = True
        shell().events.register("pre_run_cell", _open_caption)
        shell().events.register("post_run_cell", _close_caption)
        _open_caption()


@contextmanager
def uncaptioned() -> Iterator[None]:
    """Keep this thread's calls out of the running cell's caption. For widgets, which name their sources."""
    token = _silenced.set(True)
    try:
        yield
    finally:
        _silenced.reset(token)


def note(source: str, model: str) -> None:
    if _caption and not _silenced.get():
        _caption.answers[source, model] += 1


def remark(text: str) -> None:
    """End the caption with `text`."""
    if _caption:
        _caption.remark = text


def working(activity: str) -> None:
    if not _caption or settings.is_building() or threading.current_thread() is not threading.main_thread():
        return
    if not _silenced.get() and time.monotonic() - _caption.updated > _SECONDS_BETWEEN_UPDATES:
        _caption.write(f"Working: {activity}…")

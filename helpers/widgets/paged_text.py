"""A text that is drawn a page at a time. A long one is also edited a page at a time."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager

import ipywidgets

from helpers.markup import printable
from helpers.panel import text_box

MAX_CHARACTERS = 200_000
LONG_PASTE = 3_000  # characters; at each key the browser lays out and sends all that a box holds
_LONGEST_WORD = 30
_MOVED = "Your long text is below, a page at a time. Anything that you put here replaces it."


class PagedText(ipywidgets.VBox, ipywidgets.ValueWidget):
    """`value` is the whole text. Whatever goes into `box` replaces it, and `page_box` edits a long one in place."""

    def __init__(self, text: str, page_bytes: int) -> None:
        self.box, self.page_box = text_box("Text", ""), text_box("Edit", "", rows=5)
        self.page = ipywidgets.IntSlider(1, min=1, max=1, description="Page")
        super().__init__([self.box, self.page_box])
        self._page_bytes = page_bytes
        self._before = self._after = ""  # the text on either side of `page_box`
        self._is_long = self._updating = False
        self.value = ""
        self.box.observe(lambda change: self._replaced(change.new, change.old), "value")
        self.page_box.observe(lambda _: self._page_edited(), "value")
        self.page.observe(lambda _: self._open_page(), "value")
        self._replaced("", "")
        self.box.value = text

    @property
    def page_range(self) -> tuple[int, int]:
        """The page's first byte and the one after its last."""
        return (self.page.value - 1) * self._page_bytes, self.page.value * self._page_bytes

    def resize_pages(self, page_bytes: int) -> None:
        start, self._page_bytes = self.page_range[0], page_bytes
        self._turn_to(start)
        self._open_page()

    def _replaced(self, text: str, old: str) -> None:
        if self._updating:
            return
        # Only a paste moves, so that the box is never emptied under someone who is typing.
        self._is_long = len(old) + LONG_PASTE < len(text) <= MAX_CHARACTERS
        self.box.placeholder = _MOVED if self._is_long else ""
        self.page_box.layout.display = None if self._is_long else "none"
        self._change_to(printable(text))
        if self._is_long:
            with self._quietly():
                self.box.value = ""
            self._open_page()

    def _page_edited(self) -> None:
        if self._is_long and not self._updating:
            self._change_to(self._before + printable(self.page_box.value) + self._after)

    def _change_to(self, text: str) -> None:
        """Take `text`, and turn to the first place where it differs."""
        old = self.value
        with self.hold_trait_notifications():
            self.value = text
            if text != old or not text:
                same = bisect_left(range(len(text)), True, key=lambda end: not old.startswith(text[: end + 1]))
                self._turn_to(len(text[:same].encode()))

    def _turn_to(self, byte: int) -> None:
        pages = max(1, math.ceil(len(self.value[:MAX_CHARACTERS].encode()) / self._page_bytes))
        self.page.layout.display = None if pages > 1 else "none"
        with self._quietly():
            self.page.max = pages
            self.page.value = 1 + byte // self._page_bytes

    def _open_page(self) -> None:
        if self._is_long and not self._updating:
            text, encoded = self.value, self.value.encode()
            start, end = (len(encoded[:byte].decode(errors="ignore")) for byte in self.page_range)
            start, end = _word_start(text, start, -1), _word_start(text, end, 1)
            self._before, self._after = text[:start], text[end:]
            with self._quietly():
                self.page_box.value = text[start:end]

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        """Set controls without taking that for the learner's doing."""
        self._updating = True
        try:
            yield
        finally:
            self._updating = False


def _word_start(text: str, place: int, step: int) -> int:
    """The nearest start of a word in one direction, or `place` if there is none near."""
    nearby = range(place, place + step * _LONGEST_WORD, step)
    return next((index for index in nearby if not 0 < index < len(text) or text[index - 1].isspace()), place)

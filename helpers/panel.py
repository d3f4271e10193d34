"""What every widget is made of, so that all share one look and one behaviour."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ipywidgets

from helpers.errors import CourseError
from helpers.markup import escape, prose, scoped, stylesheet


class View(ipywidgets.HTML):
    """A live piece of HTML or SVG."""

    def __init__(self, body: str = "") -> None:
        super().__init__()
        self.body = ""
        self.show(body)

    def show(self, body: str) -> None:
        self.body = body
        self.value = scoped(body) if body else ""

    def draw(self, render: Callable[[], str]) -> None:
        """Show what `render` returns, or its error. Jupyter hides an error raised in a callback."""
        try:
            self.show(render())
        except CourseError as error:
            self.show(notice(prose(str(error))))
        except Exception as error:
            self.show(notice(escape(f"{type(error).__name__}: {error}")))

    def follow(self, controls: Iterable[ipywidgets.ValueWidget], render: Callable[[], str]) -> None:
        """Draw now, and again whenever one of `controls` changes."""
        for control in controls:
            control.observe(lambda _: self.draw(render), "value")
        self.draw(render)


class Panel(ipywidgets.VBox):
    """A whole widget. It has a stable repr, and a still picture for readers without a kernel."""

    def __init__(self, children: Sequence[ipywidgets.Widget], styles: Sequence[str] = ()) -> None:
        self._styles = tuple(styles)
        style = ipywidgets.HTML(stylesheet("controls", *styles), layout={"display": "none"})
        super().__init__([style, *children])
        self.add_class("lc-panel")
        _stop_echoes(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def picture(self) -> str:
        """HTML that depends on neither saved state nor the clock, since nbval compares it."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = stylesheet(*self._styles) + scoped(self.picture())
        return {**super()._repr_mimebundle_(**options), "text/plain": repr(self), "text/html": still}


def _stop_echoes(widget: ipywidgets.Widget) -> None:
    """ipywidgets sends each change back to the page before it acts on it, which delays the redraw."""
    widget._value_metadata = {"echo_update": False}
    for child in getattr(widget, "children", ()):
        _stop_echoes(child)


def notice(html: str) -> str:
    return f'<p class="lc-notice" role="alert">{html}</p>'


def button(label: str, action: Callable[[], object], css_class: str = "lc-button") -> ipywidgets.Button:
    control = ipywidgets.Button(description=label)
    control.add_class(css_class)
    control.on_click(lambda _: action())
    return control


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    """Controls side by side, wrapping on a narrow page."""
    return ipywidgets.HBox(children).add_class("lc-row")


def text_box(label: str, value: str, rows: int = 3) -> ipywidgets.Textarea:
    return ipywidgets.Textarea(value, description=label, rows=rows).add_class("lc-text")


def checkbox(label: str, value: bool) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(value, description=label, indent=False)

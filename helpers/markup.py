"""HTML for notebook outputs, in which users' and models' text stays text."""

import html
import re
import sys
from dataclasses import dataclass
from functools import cache
from typing import Any

from helpers.content import PACKAGE

_SURROGATE = re.compile("[\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which no notebook can store."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if _SURROGATE.search(text) else text


def shortened(text: str, characters: int) -> str:
    return text[:characters] + "…" * (len(text) > characters)


def escape(value: object) -> str:
    return html.escape(printable(str(value)))


def prose(text: str) -> str:
    """Escaped text in which `backticks` mark code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


@cache
def stylesheet(*names: str) -> str:
    """The shared look and the named files of styles/, as one <style> element."""
    css = "".join((PACKAGE / "styles" / f"{name}.css").read_text("utf-8") for name in ("theme", *names))
    return "<style>" + re.sub(r"\s+", " ", re.sub(r"/\*.*?\*/", "", css, flags=re.DOTALL)) + "</style>"


def scoped(body: str) -> str:
    """Wrap `body` so that the course's styles apply and dollar signs are not typeset as maths."""
    return f'<div class="lc tex2jax_ignore mathjax_ignore">{body}</div>'


def table(header: list[str], rows: list[list[str]]) -> str:
    """A table whose cells are HTML already."""
    head = "".join(f"<th>{cell}</th>" for cell in header)
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f'<table class="lc-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


@dataclass
class Card:
    """One output with two forms: HTML for a notebook and text for a terminal."""

    text: str
    html: str

    def __repr__(self) -> str:
        return printable(self.text)

    def _repr_html_(self) -> str:
        return stylesheet("card") + scoped(self.html)


def shell() -> Any:
    """The running IPython shell, or None in a plain program."""
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


def show(card: Card) -> None:
    if shell():
        from IPython.display import display

        display(card)
    else:
        print(card)


def small_print(text: str) -> dict[str, Any]:
    """A quiet line of text, as an output's MIME bundle."""
    style = "font-size:12px;color:var(--jp-ui-font-color2,#616161)"
    return {
        "text/plain": text,
        "text/html": f'<div class="mathjax_ignore" style="{style}">{escape(text)}</div>',
    }


def page(title: str, body: str, heading: bool = True) -> str:
    """A whole HTML document that needs no network."""
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    head += f"<title>{escape(title)}</title>{stylesheet('card', 'page')}"
    shown = f"<h1>{escape(title)}</h1>{body}" if heading else body
    return f'<!doctype html><html lang="en"><head>{head}</head><body>{scoped(shown)}</body></html>\n'

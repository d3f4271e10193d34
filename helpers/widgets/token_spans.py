"""Tokens as coloured spans, linked on hover to their ids."""

from functools import lru_cache
from typing import NamedTuple

from helpers.markup import escape
from helpers.tokens.pieces import Piece

COLOURS = 5
_VISIBLE_BLANKS = str.maketrans({" ": "·", "\n": "↵\n", "\t": "→\t", "\r": "␍", "\u00a0": "⍽", "\u3000": "□"})

# Hovering is the one thing done in the browser: it only marks spans and copies a caption.
# A list gets its spans at the first hover, since they would double the elements of every redraw.
_HOVER = (
    "this.querySelectorAll('.lc-ids:not(:has(span))').forEach(e=>e.innerHTML=e.innerHTML.split('\\n')"
    ".map((s,i)=>`&lt;span data-k=${e.dataset.list}${i}&gt;${s}&lt;/span&gt;`).join(' '));"
    "const t=event.target.closest('[data-k]');"
    "this.querySelectorAll('.lc-hover').forEach(e=>e.classList.remove('lc-hover'));"
    "if(t){const all=this.querySelectorAll(`[data-k='${t.dataset.k}']`);"
    "all.forEach(e=>e.classList.add('lc-hover'));"
    "this.lastElementChild.textContent=all[0].title}"
)


class Span(NamedTuple):
    text: str
    ids: str
    spelling: str  # the bytes, in hexadecimal
    tokens: int = 1
    framing: bool = False

    @classmethod
    def of(cls, piece: Piece, framing: bool = False) -> "Span":
        spelling = " | ".join(part.hex(" ") for part in piece.spellings)
        return cls(piece.text, " ".join(map(str, piece.tokens)), spelling, len(piece.tokens), framing)

    def caption(self) -> str:
        ids = f"id {self.ids}" if self.tokens == 1 else f"{self.tokens} tokens, ids {self.ids}"
        return f"{self.text!r}   {ids}" + (f"   bytes {self.spelling}" if self.spelling else "")


def with_blanks(text: str) -> str:
    return text.translate(_VISIBLE_BLANKS)


@lru_cache(maxsize=4096)
def _title_and_body(span: Span, blanks: bool) -> tuple[str, str]:
    badge = f"<sup>×{span.tokens}</sup>" if span.tokens > 1 else ""
    return escape(span.caption()), escape(with_blanks(span.text) if blanks else span.text) + badge


def draw(spans: list[Span], key: str, blanks: bool, below: str = "ids") -> str:
    """The coloured text, and under it each span's "ids" or "bytes"."""
    coloured = []
    for index, span in enumerate(spans):
        look = "lc-framing" if span.framing else f"lc-t{index % COLOURS}"
        title, body = _title_and_body(span, blanks)
        coloured.append(f'<span class="{look}" data-k="{key}{index}" title="{title}">{body}</span>')
    listed = "\n".join(span.ids if below == "ids" else f"[{span.spelling}]" for span in spans)
    return f'<div class="lc-tokens">{"".join(coloured)}</div><div class="lc-ids" data-list="{key}">{listed}</div>'


def hoverable(body: str) -> str:
    readout = '<div class="lc-readout">Point at a token or an id. ×3 marks a piece made of three tokens.</div>'
    return f'<div onmouseover="{_HOVER}">{body}{readout}</div>'

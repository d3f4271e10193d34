"""Tokens as text for the sampling widget, marked by how likely the model found them."""

import codecs
import math
from collections.abc import Iterator, Sequence
from functools import cache

from helpers.markup import escape
from helpers.sampling.replies import Written
from helpers.sampling.writing import END_TOKENS, text_of
from helpers.widgets.token_spans import with_blanks

# From each lower bound up. The classes differ in underline as well as in colour.
BANDS = {0.5: "50% or more", 0.1: "10 to 50%", 0.01: "1 to 10%", 0: "under 1%"}


def percent(probability: float) -> str:
    if 0 < probability < 0.0005:
        return "&lt;0.1%"
    return "&gt;99.9%" if 0.9995 <= probability < 1 else f"{probability:.1%}"


@cache
def label(token: int) -> str:
    """One token on one line, with its blanks visible."""
    if token in END_TOKENS:
        return "(end of reply)" if token else "(end of text)"
    return escape(with_blanks(text_of([token])).replace("\n", "").replace("\t", ""))


def legend() -> str:
    bands = " ".join(f'<span class="lc-odds{index}">{words}</span>' for index, words in enumerate(BANDS.values()))
    return f'<span class="lc-legend">The model gave it: {bands}</span>'


def coloured(tokens: Sequence[Written], replay: bool = False) -> str:
    """With `replay`, the tokens appear one after another."""
    spans = []
    for index, (text, chances) in enumerate(_whole_characters(tokens)):
        delay = f' style="--turn:{index}"' if replay else ""
        if text.startswith(" ") and text.strip():  # outside the colour, or it would dangle at a line's end
            spans.append(" ")
            text = text[1:]
        if chances:
            probability = math.prod(chances)
            band = sum(probability < bound for bound in BANDS)
            title = percent(probability) + (f" for these {len(chances)} tokens together" if len(chances) > 1 else "")
            spans.append(f'<span class="lc-odds{band}" title="{title}"{delay}>{escape(text)}</span>')
        else:
            spans.append(f"<span{delay}>{escape(text)}</span>")
    return "".join(spans)


def _whole_characters(tokens: Sequence[Written]) -> Iterator[tuple[str, list[float]]]:
    """The tokens joined so that no character is split, with their probabilities where those are known."""
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
    text, chances = "", []
    for number, token in enumerate(tokens, 1):
        text += decoder.decode(token.spelling, final=number == len(tokens))
        if token.probability is not None:
            chances.append(token.probability)
        if not decoder.getstate()[0]:
            yield text, chances
            text, chances = "", []

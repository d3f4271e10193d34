"""Type text and see its tokens in several vocabularies side by side, with the count and the cost."""

from functools import partial

import ipywidgets

from helpers import tokens
from helpers.errors import InputError
from helpers.panel import Panel, View, button, checkbox, row
from helpers.tokens.encoding import BUILT_IN
from helpers.tokens.pieces import LongText, pieces
from helpers.widgets import token_spans
from helpers.widgets.paged_text import MAX_CHARACTERS, PagedText
from helpers.widgets.token_spans import Span

DRAWN_BYTES = 540  # of text on one page, over all columns; more would slow typing down
VOCABULARIES = {
    "o200k_base": "GPT-4o to GPT-5",
    "cl100k_base": "GPT-4",
    "r50k_base": "GPT-3",
    BUILT_IN: "built-in",
}
PRICED_MODELS = ("gpt-5.4-nano", "gpt-5.4-mini", "gpt-5.5")  # all read o200k_base
EXAMPLES = {
    "Mixed": "Tokenizers aren't magic: 你好世界 costs 12345 nothing 🐼",
    "English": "The unbelievably patient baker kneaded the dough.\nbaker Baker BAKER",
    "Chinese": "人工智能正在改变我们学习和工作的方式。我爱熊猫。",
    "Code": "def area(radius):\n        return 3.14159 * radius ** 2",
    "Numbers": "7 + 1234567 = 1,234,574 on 2027-01-02",
    "Emoji": "🙂 👍🏽 🇨🇳 👨‍👩‍👧‍👦",
}


def refuse_if_long(text: str, limit: int = MAX_CHARACTERS) -> None:
    if len(text) > limit:
        raise InputError(
            f"This text has {len(text):,} characters and this view takes {limit:,}. Shorten it, "
            "or count it in a cell with `helpers.tokens.count`."
        )


class TokenExplorer(Panel):
    def __init__(self, text: str = EXAMPLES["Mixed"]) -> None:
        self.vocabularies = {name: checkbox(name, name != BUILT_IN) for name in VOCABULARIES}
        self.text = PagedText(text, self._page_bytes())
        self.blanks = checkbox("Show whitespace", False)
        self.below = ipywidgets.Dropdown(options=["ids", "bytes"], description="List")
        self.model = ipywidgets.Dropdown(options=PRICED_MODELS, value="gpt-5.4-mini", description="Price for")
        self.view = View()
        examples = [button(name, partial(setattr, self.text.box, "value", sample)) for name, sample in EXAMPLES.items()]
        options = [self.blanks, self.below, self.model, self.text.page]
        children = [row(*examples), self.text, row(*self.vocabularies.values()), row(*options), self.view]
        super().__init__(children, styles=["tokens"])
        self._encoded = LongText()
        self._prices = {model: tokens.price(model).input for model in PRICED_MODELS}
        for box in self.vocabularies.values():
            box.observe(lambda _: self.text.resize_pages(self._page_bytes()), "value")
        self.view.follow([self.text, *self.vocabularies.values(), *options], self._render)

    def picture(self) -> str:
        return self.view.body

    def _shown(self) -> list[str]:
        return [name for name, box in self.vocabularies.items() if box.value]

    def _page_bytes(self) -> int:
        return DRAWN_BYTES // max(len(self._shown()), 1)

    def _render(self) -> str:
        text = self.text.value
        refuse_if_long(text)
        whole = self._encoded
        whole.change_to(text)
        counts = {name: whole.count(name) for name in self._shown()}
        if not counts:
            raise InputError("Tick at least one vocabulary.")
        most = max(1, *counts.values())
        columns = "".join(self._column(name, whole, count, most) for name, count in counts.items())
        billed = whole.count("o200k_base")
        dollars = billed * self._prices[self.model.value]
        page = self.text.page
        pages = f" Page {page.value} of {page.max} is drawn." if page.max > 1 else ""
        summary = (
            f"<p>{len(text):,} characters. {self.model.value} reads them as {billed:,} tokens of o200k_base: "
            f"<b>${dollars / 1e6:.8f}</b> to send once, or <b>${dollars:,.2f}</b> to send a million times.{pages}</p>"
        )
        return summary + token_spans.hoverable(f'<div class="lc-columns">{columns}</div>')

    def _column(self, name: str, text: LongText, count: int, most: int) -> str:
        spans = [Span.of(piece) for piece in pieces(text.excerpt(name, *self.text.page_range), name)]
        return (
            f'<div class="lc-column"><b>{name}</b> <span class="lc-soft">{VOCABULARIES[name]}</span>'
            f'<div><span class="lc-figure">{count:,}</span> tokens</div>'
            f'<div class="lc-bar" style="width:{count / most:.0%}"></div>'
            f"{token_spans.draw(spans, name[0], self.blanks.value, self.below.value)}</div>"
        )

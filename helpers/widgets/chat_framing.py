"""See the tokens that a chat request wraps around each message."""

import ipywidgets

from helpers import tokens
from helpers.model import catalog, template, tokenizer
from helpers.panel import Panel, View, checkbox, row, text_box
from helpers.tokens.chat import reply_opening_tokens
from helpers.tokens.encoding import BUILT_IN
from helpers.tokens.pieces import pieces
from helpers.widgets import token_spans
from helpers.widgets.token_explorer import refuse_if_long
from helpers.widgets.token_spans import Span

MODELS = (catalog.DEFAULT.name, "gpt-4.1", "gpt-5")
MAX_DRAWN = 100  # tokens of each message; the rest are counted but not drawn


class ChatFraming(Panel):
    def __init__(self) -> None:
        self.system = text_box("System", "Answer in one word.", rows=1)
        self.user = text_box("User", "What colour is the sky?", rows=1)
        self.model = ipywidgets.Dropdown(options=MODELS, description="Model")
        self.history = checkbox("Add an earlier exchange", False)
        self.blanks = checkbox("Show whitespace", True)
        self.view = View()
        options = [self.model, self.history, self.blanks]
        super().__init__([self.system, self.user, row(*options), self.view], styles=["tokens"])
        self.view.follow([self.system, self.user, *options], self._render)

    def picture(self) -> str:
        return self.view.body

    def messages(self) -> list[dict[str, str]]:
        said = [("system", self.system.value)] if self.system.value else []
        said += [("user", "你好！"), ("assistant", "Hello!")] if self.history.value else []
        return [{"role": role, "content": text} for role, text in [*said, ("user", self.user.value)]]

    def _render(self) -> str:
        refuse_if_long(self.system.value + self.user.value)
        messages, model = self.messages(), self.model.value
        name = tokens.encoding_name_for(model) or BUILT_IN
        total = tokens.count_messages(messages, model)
        own = sum(tokens.count(message["content"], name) for message in messages)
        if name == BUILT_IN:
            spans = _built_in_spans(messages)
            note = "" if self.system.value else "With no system message, this model's template adds its own."
        else:
            spans = _openai_spans(messages, model, name)
            note = "OpenAI does not publish its markers. These stand in for them, and their number matches its bills."
        if sum(span.tokens for span in spans) < total:
            note += f" Only the first {MAX_DRAWN} tokens of a message are drawn."
        return (
            f'<p><span class="lc-figure">{total:,}</span> prompt tokens: {own:,} of your text and '
            f'{total - own:,} of framing, drawn with a dashed border.</p><p class="lc-soft">{note}</p>'
            + token_spans.hoverable(f'<div class="lc-column">{token_spans.draw(spans, "c", self.blanks.value)}</div>')
        )


def _spans(ids: list[int], name: str, framing: bool) -> list[Span]:
    return [Span.of(piece, framing) for piece in pieces(ids, name)]


def _built_in_spans(messages: list[dict[str, str]]) -> list[Span]:
    spans = []
    for role, text in template.turns(messages):
        ids = template.turn_tokens(role, text)
        start = 1 + len(tokenizer.encode(f"{role}\n"))
        added = role == "system" and messages[0]["role"] != "system"
        spans += _spans(ids[:start], BUILT_IN, True)
        spans += _spans(ids[start:-2][:MAX_DRAWN], BUILT_IN, added)
        spans += _spans(ids[-2:], BUILT_IN, True)
    return spans + _spans(template.reply_opening(), BUILT_IN, True)


def _openai_spans(messages: list[dict[str, str]], model: str, name: str) -> list[Span]:
    def marker(label: str) -> Span:
        return Span(label, "?", "", framing=True)

    def opening(role: str) -> list[Span]:
        return [marker("<start>"), *_spans(tokens.encode(role, name), name, True), marker("<text>")]

    spans = []
    for message in messages:
        own = _spans(tokens.encode(message["content"], name)[:MAX_DRAWN], name, False)
        spans += [*opening(message["role"]), *own, marker("<end>\n")]
    return spans + opening("assistant")[: reply_opening_tokens(model)]

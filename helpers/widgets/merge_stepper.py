"""Step through byte-pair encoding, merge by merge."""

import ipywidgets

from helpers.markup import escape, table
from helpers.panel import Panel, View, button, row, text_box
from helpers.tokens import bpe
from helpers.widgets.token_explorer import refuse_if_long
from helpers.widgets.token_spans import with_blanks

MAX_CHARACTERS = 1000
MAX_MERGES = 40
MAX_DRAWN = 300  # tokens; more would slow the slider down


class MergeStepper(Panel):
    def __init__(self, text: str = "she sells seashells, he sells shells") -> None:
        self.text = text_box("Text", text, rows=2)
        self.merges = ipywidgets.IntSlider(0, min=0, max=MAX_MERGES, description="Merges")
        self.view = View()
        back, forward = button("Undo a merge", lambda: self._move(-1)), button("Merge", lambda: self._move(1))
        super().__init__([self.text, row(back, forward, self.merges), self.view], styles=["tokens"])
        self._steps: list[bpe.Step] = []
        self._retrain()
        self.text.observe(lambda _: self._retrain(), "value")
        self.view.follow([self.text, self.merges], self._render)

    def picture(self) -> str:
        return self.view.body

    def _move(self, by: int) -> None:
        self.merges.value += by

    def _retrain(self) -> None:
        self._steps = bpe.train(self.text.value[:MAX_CHARACTERS], MAX_MERGES)
        self.merges.max = len(self._steps) - 1

    def _render(self) -> str:
        refuse_if_long(self.text.value, MAX_CHARACTERS)
        done = self._steps[1 : self.merges.value + 1]
        step = self._steps[self.merges.value]
        newest = "".join(step.merged or ())
        spans = "".join(
            f'<span class="{"lc-new" if token == newest else "lc-t0" if len(token) > 1 else "lc-plain"}">'
            f"{escape(with_blanks(token))}</span>"
            for token in step.tokens[:MAX_DRAWN]
        )
        if len(step.tokens) > MAX_DRAWN:
            spans += f'<span class="lc-soft">… and {len(step.tokens) - MAX_DRAWN} more</span>'
        pairs = [[_pair(pair), str(seen)] for pair, seen in bpe.count_pairs(step.tokens).most_common(4)]
        learned = ", ".join(_code("".join(one.merged or ())) for one in done) or "Nothing yet."
        return (
            f'<p><span class="lc-figure">{len(step.tokens)}</span> tokens. {self._story(step)}</p>'
            f'<div class="lc-tokens">{spans}</div><div class="lc-columns">'
            f'<div class="lc-column">{table(["Commonest pairs now", "Times"], pairs)}</div>'
            f'<div class="lc-column"><b>Added to the vocabulary</b><p>{learned}</p></div></div>'
        )

    def _story(self, step: bpe.Step) -> str:
        story = "Every character is a token."
        if step.merged:
            story = f"Merged {_pair(step.merged)}, seen {step.times_seen} times."
        if step is self._steps[-1]:
            story += " The stepper ends here." if len(self._steps) > MAX_MERGES else " No pair repeats, so it is done."
        return story


def _code(token: str) -> str:
    return f"<code>{escape(with_blanks(token).replace(chr(10), ''))}</code>"


def _pair(pair: bpe.Pair) -> str:
    return " + ".join(map(_code, pair))

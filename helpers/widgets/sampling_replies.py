"""Whole replies side by side, under the name of the settings that really made them."""

import threading
from functools import partial

import ipywidgets

from helpers.markup import escape
from helpers.model import origins, recordings
from helpers.model.catalog import ChatModel
from helpers.panel import View, button, row
from helpers.sampling import coverage, replies
from helpers.sampling.prompts import Prompt
from helpers.sampling.replies import Reply
from helpers.sampling.settings import Settings
from helpers.widgets.background import Newest
from helpers.widgets.sampling_text import coloured

REST_SECONDS = 0.5  # a slider must be still for this long before the live model starts
_ENDINGS = {"stop": "ended by itself", "length": f"cut off at {replies.CAP} tokens"}


class WholeReplies(ipywidgets.VBox):
    def __init__(self, model: ChatModel, prompt: Prompt, settings: Settings) -> None:
        self._model, self._prompt, self._wanted = model, prompt, settings
        self._seed = self._replays = 0
        self.work = Newest()
        self.heading, self.status, self.cards = View(), View(), View()
        self.again = button("Three more", self._again)
        self.replay = button("Replay token by token", self._replay)
        super().__init__([self.heading, self.cards, row(self.replay, self.again, self.status)])
        self._made_for = (prompt, self._obtainable())
        self._shown: list[Reply] = []
        self._load(*self._made_for, threading.Event())
        self._describe()

    def follow(self, prompt: Prompt, settings: Settings) -> None:
        """Show replies for these, or for the nearest recorded settings if the model cannot run."""
        if (prompt, settings) == (self._prompt, self._wanted):
            return
        rest = REST_SECONDS if prompt == self._prompt else 0
        self._prompt, self._wanted, self._seed = prompt, settings, 0
        self._refresh(rest)

    def _is_live(self) -> bool:
        return recordings.can_run_live(self._model)

    def _obtainable(self) -> Settings:
        return self._wanted if self._is_live() else coverage.nearest(self._prompt, self._wanted)

    def _refresh(self, rest: float) -> None:
        request = (self._prompt, self._obtainable())
        if self._is_live():
            self.status.show('<p class="lc-soft" role="status">Writing replies for the new settings…</p>')
            self.work.start(partial(self._load_and_describe, *request), rest)
        else:
            if request != self._made_for:
                with origins.uncaptioned():
                    self._load(*request, threading.Event())
            self._describe()

    def _load_and_describe(self, prompt: Prompt, settings: Settings, cancelled: threading.Event) -> None:
        self._load(prompt, settings, cancelled)
        if not cancelled.is_set():
            self._describe()

    def _load(self, prompt: Prompt, settings: Settings, cancelled: threading.Event) -> None:
        def fill() -> str:
            finished = []
            for reply in replies.replies(self._model, prompt, settings, self._seed):
                if cancelled.is_set():
                    break
                finished.append(reply)
                self._made_for, self._shown = (prompt, settings), finished
                self.heading.show(
                    f'<div class="lc-part">Whole replies, made with <code>{settings}</code> '
                    f"<span>{origins.describe(reply.origin, self._model.name)}</span></div>"
                )
                if reply.origin == origins.LOCAL:
                    self.cards.show(self._cards())
            return self._cards()

        self.cards.draw(fill)

    def _describe(self) -> None:
        self.again.disabled = not self._is_live()
        remarks = []
        if not self._is_live() and self._made_for[1] != self._wanted:
            remarks.append("These are the nearest recorded settings. Install the model to get exactly yours.")
        if any(token.probability is None for reply in self._shown for token in reply.tokens):
            remarks.append("Not coloured, since the engine does not score parts of characters.")
        self.status.show(f'<p class="lc-soft">{" ".join(remarks)}</p>' if remarks else "")

    def _cards(self, replay: bool = False) -> str:
        opening = f"<q>{escape(self._made_for[0].opening)}</q>"
        cards = [
            f'<div class="lc-whole-reply"><div class="lc-written">{opening}{coloured(reply.tokens, replay)}</div>'
            f"<small>{_ENDINGS[reply.finish_reason]}</small></div>"
            for reply in self._shown
        ]
        # The count makes each replay a new value, which restarts the animation.
        playing = f' data-replay="{self._replays}"' if replay else ""
        return f'<div class="lc-replies"{playing}>{"".join(cards)}</div>'

    def _again(self) -> None:
        self._seed += 1
        self._refresh(0)

    def _replay(self) -> None:
        self._replays += 1
        self.cards.show(self._cards(replay=True))

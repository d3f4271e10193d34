"""Talk to an assistant, and see what every stage did with each message."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any

import ipywidgets

from helpers import pipeline, settings
from helpers.errors import InputError
from helpers.markup import escape, shortened
from helpers.model import origins
from helpers.panel import Panel, View, button, checkbox, row
from helpers.pipeline import STAGES, Assistant, Turn
from helpers.pipeline.answering import ASKED
from helpers.pipeline.samples import record_sample
from helpers.pipeline.trace import Step
from helpers.widgets import chat_pictures

COURSE, MINE, OFF = "on", "mine", "off"
_SETTLE_SECONDS = 0.1  # the last keys typed can reach the kernel after the Enter that followed them
_TURNS_LISTED = 50


class ChatXRay(Panel):
    """With no assistant, it has the sample one. `script` holds messages for a button to send one by one."""

    def __init__(self, assistant: Assistant | None = None, script: Sequence[str] = ()) -> None:
        if assistant is None:
            assistant, script = pipeline.sample_assistant(), script or pipeline.SAMPLE
        if not isinstance(assistant, Assistant):
            raise InputError("ChatXRay takes an assistant, such as `helpers.pipeline.Assistant(client)`.")
        self.assistant, self.script = assistant, tuple(script)
        if settings.is_building() and self.script == pipeline.SAMPLE:
            with origins.uncaptioned():
                record_sample()
        self.worker: threading.Thread | None = None
        self._stop = threading.Event()
        self._listing = False
        self._mine = {name: stage for name, stage in assistant.stages.items() if stage not in (None, STAGES[name])}

        self.chat, self.status = View(), View()
        self.text = ipywidgets.Text(description="You", placeholder="Type a message and press Enter")
        self.text.on_msg(self._on_enter)
        self.send = button("Send", self._send_typed)
        self.stop = button("Stop", self._ask_to_stop)
        self.sample = button("Next sample message", self._send_sample)
        self.new = button("New chat", self._new_chat)
        self.pardon = button("Lift the suspension", lambda: self._do(assistant.pardon))
        self.saved = ipywidgets.Dropdown(description="Resume")
        self.saved.observe(self._resume, "value")
        self.shown = ipywidgets.Dropdown(description="X-ray of")
        self.details = checkbox("Open all", False)
        for control in (self.shown, self.details):
            control.observe(lambda _: self._draw_stages(), "value")
        self.steps = {name: View() for name in STAGES}
        self.switches = {name: self._switch(name) for name in STAGES}

        typing = ipywidgets.HBox([self.text, self.send, self.stop]).add_class("lc-line")
        left = ipywidgets.VBox([row(self.sample, self.new, self.saved, self.pardon), self.chat, typing, self.status])
        lines = [ipywidgets.HBox([self.steps[name], self.switches[name]]).add_class("lc-line") for name in STAGES]
        right = ipywidgets.VBox([row(self.shown, self.details), *lines])
        super().__init__([ipywidgets.HBox([left, right]).add_class("lc-xray")], styles=["chat"])
        self._do(lambda: None)

    def picture(self) -> str:
        turns = self.assistant.turns
        steps = turns[-1].trace if turns else [Step(name, "") for name in STAGES]
        stages = "".join(chat_pictures.stage(number, step, timed=False) for number, step in enumerate(steps, 1))
        chat = chat_pictures.transcript([], turns, "Run this cell to chat.")
        return f'<div class="lc-still">{chat}{stages}</div>'

    def _switch(self, name: str) -> ipywidgets.Dropdown:
        choices: dict[str, Any] = {COURSE: STAGES[name], OFF: None}
        choices |= {MINE: self._mine[name]} if name in self._mine else {}
        current = next(label for label, stage in choices.items() if stage is self.assistant.stages[name])
        switch = ipywidgets.Dropdown(options=list(choices), value=current, description=f"Switch {name}")
        switch.observe(lambda change: self.assistant.replace(name, choices[change.new]), "value")
        return switch.add_class("lc-switch")

    def _on_enter(self, box: object, content: dict[str, Any], buffers: object) -> None:
        if content.get("event") == "submit":
            self._send_typed()

    def _send_typed(self) -> None:
        def typed() -> str:
            text = None
            while text != self.text.value:
                text = self.text.value
                time.sleep(_SETTLE_SECONDS)
            self.text.value = ""
            return text or ""

        self.text.focus()  # a button that turns itself off would drop the keyboard's focus
        self._start(typed, keep_if_unanswered=True)

    def _send_sample(self) -> None:
        if unsent := self._unsent():
            self._start(lambda: unsent[0])

    def _unsent(self) -> list[str]:
        sent = {turn.message for turn in self.assistant.turns if turn.outcome != "fail" and turn.reply}
        return [message for message in self.script if message not in sent]

    def _start(self, take: Callable[[], str], keep_if_unanswered: bool = False) -> None:
        """The turn runs in a thread, so that the kernel is free to hear Stop."""
        if self.send.disabled:
            self.status.show('<p class="lc-soft">Not sent yet. Wait for this reply, or press Stop.</p>')
            return
        self._stop.clear()
        self._enable(busy=True)
        self.status.show("")
        work = partial(self._answer, take, keep_if_unanswered)
        self.worker = threading.Thread(target=self._do, args=(work,), daemon=True)
        self.worker.start()

    def _answer(self, take: Callable[[], str], keep_if_unanswered: bool) -> None:
        message, answered = take(), False
        try:
            if message.strip():
                with origins.uncaptioned():
                    turn = self.assistant.ask(message, self._watch, self._stop)
                answered = turn.outcome != "fail" and bool(turn.reply)
        finally:
            if keep_if_unanswered and not answered and not self.text.value:
                self.text.value = message

    def _watch(self, turn: Turn) -> None:
        if turn not in dict(self.shown.options).values():
            self._list_turns()
        self._draw_chat()
        self._draw_stages()

    def _ask_to_stop(self) -> None:
        if not self.stop.disabled:
            self._stop.set()
            self.text.focus()
            self.status.show('<p class="lc-soft">Stopping, as soon as the model has read its prompt…</p>')

    def _new_chat(self) -> None:
        def open_unused() -> None:
            if self.script:  # or the sample's insult would suspend whoever plays it a third time
                self.assistant.pardon()
            taken = set(self.assistant.saved())
            self.assistant.open(next(name for number in count(1) if (name := f"Chat {number}") not in taken))

        if not self.new.disabled:
            self._do(open_unused)

    def _resume(self, change: Any) -> None:
        if not (self._listing or self.saved.disabled):
            self._do(partial(self.assistant.open, change.new))

    def _do(self, action: Callable[[], object]) -> None:
        """Act, then bring every part up to date. An error is shown under the chat."""

        def act() -> str:
            action()
            self._list_turns()
            self._draw_chat()
            self._draw_stages()
            return self._origin()

        self.status.draw(act)
        self._enable(busy=False)

    def _origin(self) -> str:
        responses = self.assistant.turns[-1].responses if self.assistant.turns else []
        if not responses:
            return ""
        last = responses[-1][1]
        return f'<p class="lc-soft">Answer {escape(origins.describe(origins.origin(last), last.model))}.</p>'

    def _enable(self, busy: bool) -> None:
        assistant = self.assistant
        suspended = assistant.conversation.offences >= assistant.config.max_offences
        for control, visible in ((self.sample, self.script), (self.saved, assistant.log), (self.pardon, suspended)):
            control.layout.display = None if visible else "none"
        self.stop.disabled = not busy
        self.sample.disabled = busy or not self._unsent()
        self.new.disabled = self.saved.disabled = self.pardon.disabled = self.send.disabled = busy

    def _list_turns(self) -> None:
        turns, name = self.assistant.turns, self.assistant.conversation.name
        names = list(dict.fromkeys([*self.assistant.saved(), name]))
        self._listing = True
        try:
            labelled = [(f"{n}: {shortened(t.message, 24)}", t) for n, t in enumerate(turns, 1)]
            self.shown.options = labelled[-_TURNS_LISTED:]
            self.shown.value = turns[-1] if turns else None
            self.shown.layout.display = None if turns else "none"
            self.saved.options, self.saved.value = names, name
        finally:
            self._listing = False

    def _draw_chat(self) -> None:
        conversation = self.assistant.conversation
        greeting = "Press Next sample message, or type your own." if self.script else "Say something to begin."
        self.chat.show(chat_pictures.transcript(conversation.resumed, self.assistant.turns, greeting))

    def _draw_stages(self) -> None:
        if self._listing:
            return
        turn = self.shown.value
        for number, (name, view) in enumerate(self.steps.items(), 1):
            step = turn.trace[name] if turn else Step(name, "waiting for a message")
            busy = bool(turn) and not turn.outcome and step.summary in ("running", ASKED)
            view.show(chat_pictures.stage(number, step, self.details.value, busy=busy))

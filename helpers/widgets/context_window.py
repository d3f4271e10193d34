"""A conversation beside a gauge of the window: see what each strategy sends, and what it loses."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets

from helpers import context, settings
from helpers.context.history import History, Message, Sent, checked, spoken
from helpers.errors import CourseError, InputError
from helpers.markup import escape, prose, shortened
from helpers.model import catalog, choice, origins
from helpers.model.client import connect
from helpers.panel import Panel, View, button, checkbox, notice, row

SYSTEM = "You are a travel guide. Be brief."
QUESTIONS = {
    "Museums": "Would I enjoy the silk museum?",
    "Train": "When does my train arrive?",
    "Packing": "Do I need a raincoat?",
    "Allergy": "What am I allergic to?",
}
SCENES = {  # strategy, budget, reply reserve, question
    "One long message": ("Token budget", 380, 100, "Museums"),
    "No room": ("Token budget", 400, 400, "Museums"),
    "A lossy summary": ("Summary", 400, 100, "Train"),
    "A turn retrieved": ("Retrieval", 400, 100, "Train"),
    "A lost “not”": ("Keywords", 400, 100, "Museums"),
}
MAX_MESSAGES = 2000
MAX_DRAWN = 100
MAX_RECENT = 10
MAX_QUESTION_CHARACTERS = 20_000
LARGEST = 100  # tokens in a message that gets no stand-in
STRETCH = 8  # messages in one summary


class _NeedsModel(CourseError):
    """A redraw asked for a summary or a vector that is not known yet."""


class _GatedClient:
    """A client that only a thread which has opened it may use, so that no slider waits for a model."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._thread = threading.local()

    @contextmanager
    def opened(self) -> Iterator[None]:
        self._thread.is_open = True
        try:
            with origins.uncaptioned():  # the widget names its own sources
                yield
        finally:
            self._thread.is_open = False

    def __getattr__(self, name: str) -> Any:
        if not getattr(self._thread, "is_open", False):
            raise _NeedsModel("This needs summaries or embeddings that are not made yet. Press Run the model.")
        return getattr(self._client, name)


class ContextWindow(Panel):
    """`messages` is a list of messages or the name of a file. `strategy` adds your own to the five."""

    def __init__(self, messages: History | str | Path | None = None, strategy: context.Strategy | None = None) -> None:
        self._model, self._own = choice.built_in_model(), strategy
        self._client = _GatedClient(connect(self._model))
        self._summarise = context.Summariser(self._client, self._model)
        self._embed = context.Embedder(self._client, catalog.EMBEDDING.name)
        self._count = context.counter_for(self._model)
        self._take(context.samples.trip() if messages is None else messages)
        self._all_recorded = messages is None and self._model == catalog.DEFAULT.name and settings.answers() != "live"
        self._drawing = threading.Lock()  # the model's thread redraws too
        self._make_controls()
        self.scenes.layout.display = None if messages is None else "none"
        if self._all_recorded:
            self._load_recordings()
        self._draw()

    def _make_controls(self) -> None:
        names = ["Last N", "Token budget", "Summary", "Retrieval", "Keywords", *(["Yours"] if self._own else [])]
        first = "Yours" if self._own else "Token budget"
        self.strategy = ipywidgets.Dropdown(options=names, value=first, description="Strategy")
        self.stand_ins = checkbox(f"Stand-ins above {LARGEST} tokens", False)
        self.budget = ipywidgets.IntSlider(400, min=40, max=1000, step=10, description="Budget")
        self.reserve = ipywidgets.IntSlider(100, min=0, max=500, step=10, description="Reply reserve")
        self.recent = ipywidgets.IntSlider(2, min=0, max=MAX_RECENT, description="Last N")
        self.question = ipywidgets.Text(QUESTIONS["Museums"], description="Question").add_class("lc-asking")
        self.file = ipywidgets.Text(description="Your file", placeholder="chat.json or chat.jsonl")
        self.run = button("Run the model", self._start_model)
        self.conversation, self.gauge, self.status = View(), View(), View()
        self._widen_budget()
        examples = [button(name, partial(setattr, self.question, "value", text)) for name, text in QUESTIONS.items()]
        beside = ipywidgets.HBox([self.conversation, ipywidgets.VBox([self.gauge, self.run])]).add_class("lc-beside")
        self.scenes = row(*(button(name, partial(self._show_scene, name)) for name in SCENES))
        children = [
            self.scenes,
            row(self.strategy, self.stand_ins, self.recent),
            row(self.budget, self.reserve),
            row(self.question, *examples),
            beside,
            row(self.file, button("Load", self._load_file)),
            self.status,
        ]
        super().__init__(children, styles=["context"])
        for control in (self.strategy, self.stand_ins, self.budget, self.reserve, self.recent, self.question):
            control.observe(lambda _: self._draw(), "value")

    def picture(self) -> str:
        return f'<div class="lc-beside"><div>{self.conversation.body}</div><div>{self.gauge.body}</div></div>'

    def _show_scene(self, name: str) -> None:
        self.strategy.value, self.budget.value, self.reserve.value, question = SCENES[name]
        self.question.value, self.stand_ins.value, self.recent.value = QUESTIONS[question], False, 2

    def _take(self, source: History | str | Path) -> None:
        listed = context.read_messages(source) if isinstance(source, (str, Path)) else source
        if not isinstance(listed, (list, tuple)):
            raise InputError(f"Give a list of messages or the name of a file, not {type(listed).__name__}.")
        if len(listed) > MAX_MESSAGES:
            raise InputError(
                f"That is {len(listed):,} messages, and this view takes {MAX_MESSAGES:,}. "
                "Use a part of them, or call `helpers.context.fit` in a cell."
            )
        history = [checked(message, index) for index, message in enumerate(listed)]
        system = spoken(history.pop(0)) if history and history[0]["role"] in ("system", "developer") else SYSTEM
        sizes = [self._count(message) for message in history]
        self._system, self._history, self._sizes = system, history, sizes

    def _widen_budget(self) -> None:
        whole = sum(self._sizes) + self._count({"role": "system", "content": self._system})
        self.budget.max = max(1000, whole // 1000 * 1000 + 1000)

    def _load_file(self) -> None:
        def load() -> str:
            if not (name := self.file.value.strip()):
                raise InputError("Drag a file into JupyterLab's file list, and type its name here.")
            self._take(name)
            self._all_recorded, self.scenes.layout.display = False, "none"
            self._widen_budget()
            self._draw()
            size = len(self._history)
            return f"<p>Loaded {size:,} message{'s' * (size != 1)} from {escape(name)}.</p>"

        self.status.draw(load)

    def _strategy(self, name: str, recent: int) -> context.Strategy:
        strategies: dict[str, context.Strategy] = {
            "Last N": context.LastN(recent),
            "Token budget": context.TokenBudget(LARGEST if self.stand_ins.value else 10**9),
            "Summary": context.Summary(self._summarise, STRETCH, recent),
            "Retrieval": context.Retrieval(self._embed, recent=recent),
            "Keywords": context.Keywords(recent=recent),
        }
        return self._own if self._own and name == "Yours" else strategies[name]

    def _fit(self) -> context.Context:
        if len(self.question.value) > MAX_QUESTION_CHARACTERS:
            raise InputError(f"The question is over {MAX_QUESTION_CHARACTERS:,} characters. Shorten it.")
        strategy = self._strategy(self.strategy.value, self.recent.value)
        limits = {"budget": self.budget.value, "reserve": self.reserve.value}
        return context.fit(self._system, self._history, self.question.value, strategy, model=self._model, **limits)

    def _load_recordings(self) -> None:
        """Ask for every summary and vector that any setting needs for the sample."""
        with self._client.opened():
            self._embed(list(QUESTIONS.values()))
            for recent in range(MAX_RECENT + 1):
                for name in ("Summary", "Retrieval"):
                    strategy = self._strategy(name, recent)
                    context.fit(SYSTEM, self._history, QUESTIONS["Train"], strategy, budget=4000, model=self._model)

    def _start_model(self) -> None:
        self.run.disabled = True
        self.status.show('<p role="status">Working. A summary takes some seconds, and the controls still respond.</p>')
        self.worker = threading.Thread(target=self._run_model, daemon=True)
        self.worker.start()

    def _run_model(self) -> None:
        def work() -> str:
            with self._client.opened():
                self._fit()
            self._all_recorded = False
            return ""

        self.status.draw(work)
        self.run.disabled = False
        self._draw()

    def _draw(self) -> None:
        name = self.strategy.value
        self.stand_ins.layout.display = None if name == "Token budget" else "none"
        self.recent.layout.display = "none" if name in ("Token budget", "Yours") else None
        history, sizes = self._history, self._sizes
        fates, needs_model = ["unsent"] * len(history), False

        def render() -> str:
            nonlocal fates, needs_model
            try:
                fitted = self._fit()
            except _NeedsModel as error:
                needs_model = True
                return notice(prose(str(error)))
            fates = fitted.fates(history)
            return self._gauge(fitted, fates) + _notes(fitted) + self._source(name)

        with self._drawing:
            self.gauge.draw(render)
            self.conversation.draw(lambda: _conversation(history, sizes, fates))
            self.run.layout.display = None if needs_model else "none"

    def _gauge(self, fitted: context.Context, fates: list[str]) -> str:
        budget, reserve = self.budget.value, self.reserve.value
        system, memory = self._count(fitted.messages[0]), fitted.memory_tokens
        parts = {"system": system, "memory": memory, "question": fitted.tokens - system - memory, "reply": reserve}
        parts["free"] = budget - sum(parts.values())
        bar = "".join(f'<i class="lc-{name}" style="flex-grow:{size}"></i>' for name, size in parts.items() if size)
        key = " ".join(f'<span><i class="lc-{name}"></i>{name} {size:,}</span>' for name, size in parts.items())
        tally = ", ".join(f"{times:,} {fate}" for fate, times in sorted(Counter(fates).items()))
        return (
            f'<div><span class="lc-used">{fitted.tokens + reserve:,}</span> of {budget:,} tokens</div>'
            f'<div class="lc-gauge" aria-hidden="true">{bar}</div><div class="lc-key">{key}</div>'
            f'<p class="lc-tally">Messages: {tally.replace("keywords", "as keywords") or "none"}.</p>'
        )

    def _source(self, strategy: str) -> str:
        made = {"Summary": ("Summaries", self._model), "Retrieval": ("Embeddings", catalog.EMBEDDING.name)}
        if strategy not in made:
            return ""
        what, model = made[strategy]
        source = origins.describe(origins.RECORDED, model) if self._all_recorded else f"made by {model}"
        return f'<p class="lc-soft">{what} {source}.</p>'


def _excerpt(text: str, characters: int) -> str:
    return escape(shortened(text, characters))


def _notes(fitted: context.Context) -> str:
    """The text that the strategy wrote in place of messages."""
    written = [m for m in fitted.memory if isinstance(m, Sent) and m.fate not in ("kept", "retrieved")]
    return "".join(f'<div class="lc-note lc-{m.fate}">{_excerpt(spoken(m), 2000)}</div>' for m in written[-5:])


def _conversation(history: list[Message], sizes: list[int], fates: list[str]) -> str:
    # A long conversation shows what is sent before what is not.
    shown = sorted(sorted(range(len(history)), key=lambda i: (fates[i] != "dropped", i))[-MAX_DRAWN:])
    rows = "".join(
        f'<li class="lc-{fates[i]}"><small>{i} {history[i]["role"]}</small>'
        f"<span>{_excerpt(spoken(history[i]), 70)}</span><small>{sizes[i]:,}</small><b>{fates[i]}</b></li>"
        for i in shown
    )
    header = "<li><small></small><small>message</small><small>tokens</small><small>fate</small></li>"
    left_out = f'<p class="lc-soft">Showing {len(shown)} of {len(history):,} messages.</p>' * (len(history) > MAX_DRAWN)
    return f'<ol class="lc-messages" tabindex="0" aria-label="Conversation">{header}{rows}</ol>{left_out}'

"""The button that installs the built-in models, after saying what that takes."""

import threading
from functools import partial

import ipywidgets

from helpers import settings
from helpers.errors import CourseError
from helpers.markup import escape
from helpers.model import catalog, choice, shared_engine, weights
from helpers.panel import Panel, View, button, row

_READY = "<p><b>✓ The model is ready.</b> Change any prompt and run its cell.</p>"


class ModelDownload(Panel):
    def __init__(self) -> None:
        self._chat = catalog.CHAT_MODELS[choice.built_in_model()]
        self.models = [model for model in (catalog.EMBEDDING, self._chat) if not shared_engine.serves(model)]
        self.size = weights.size_text(sum(model.download_bytes for model in self.models))
        self.start = button(f"Download the model ({self.size})", self._begin)
        self._paused = threading.Event()
        self.pause = button("Pause", self._pause)
        self.bar = ipywidgets.FloatProgress(0, min=0, max=1, description="Progress")
        self.status = View()
        super().__init__([View(self.picture()), row(self.start, self.pause, self.bar), self.status])
        self._rest()
        if self._is_ready():
            self.status.show(_READY)
        elif settings.answers() == "recorded":
            self.start.disabled = True
            self.status.show("<p>Downloads are switched off, because COURSE_ANSWERS is <code>recorded</code>.</p>")

    def picture(self) -> str:
        kept = weights.size_text(sum(model.installed_bytes for model in self.models))
        if self._chat not in self.models:
            return (
                f"<p>Your class's server runs <b>{self._chat.name}</b>, so you can change prompts already. To embed "
                f"your own texts in lesson 02, download a small model from Hugging Face: <b>{self.size}</b>.</p>"
            )
        return (
            f"<p>To run your own prompts, download <b>{self._chat.name}</b> and a small model for lesson 02 "
            f"from Hugging Face: <b>{self.size}</b>, shrunk to {kept} on your disk afterwards.</p>"
        )

    def _is_ready(self) -> bool:
        return all(map(weights.is_installed, self.models))

    def _rest(self) -> None:
        self.start.disabled = self._is_ready()
        self.pause.layout.display = self.bar.layout.display = "none"

    def _pause(self) -> None:
        self.status.show("<p>Pausing…</p>")
        self._paused.set()

    def _begin(self) -> None:
        if self.start.disabled:
            return
        self._paused.clear()
        self.start.disabled = True
        self.pause.layout.display = self.bar.layout.display = None
        self.status.show("<p>Connecting…</p>")
        threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        self.status.draw(self._install)
        self._rest()

    def _install(self) -> str:
        for model in self.models:
            weights.install(model, partial(self._report, model.name))
        return _READY

    def _report(self, name: str, step: str, done: float) -> None:
        if self._paused.is_set():
            raise CourseError("Paused. Press the download button to go on from here.")
        self.bar.value = round(done, 2)
        self.status.show(f"<p>{escape(name)}: {step.lower()}, {done:.0%}. You can read on meanwhile.</p>")

"""Sliders over the model's whole next-token distribution, with draws, token-by-token writing and whole replies."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import ipywidgets
import numpy as np

from helpers import settings as course_settings
from helpers.errors import CourseError, InputError, unknown
from helpers.markup import escape, prose
from helpers.model import origins, recordings, weights
from helpers.panel import Panel, View, button, checkbox, notice, row
from helpers.sampling import coverage, replies, writing
from helpers.sampling.arithmetic import draw
from helpers.sampling.coverage import START
from helpers.sampling.prompts import PRESETS, Prompt
from helpers.sampling.settings import RANGES, Settings
from helpers.sampling.steps import Steps, take_steps
from helpers.sampling.writing import END_TOKENS, Position
from helpers.widgets.background import Newest
from helpers.widgets.sampling_chart import HEADER, Chart
from helpers.widgets.sampling_replies import WholeReplies
from helpers.widgets.sampling_text import coloured, legend
from helpers.widgets.sampling_trial import Trial

SLIDER_STEPS = {"temperature": 0.05, "top_p": 0.01, "frequency_penalty": 0.1, "presence_penalty": 0.1}
RUN_OF_TOKENS = 30  # for one press of "Keep writing"
MAX_CHARACTERS = 50_000  # of a prompt; the window holds far fewer
PAUSE_SECONDS = 0.3  # between recorded tokens, so that the eye can follow
_OFF_THE_PATH = (
    "That was a real draw, but what follows it is not recorded. Recordings cover the first "
    "tokens of the likeliest path, which temperature 0 takes. Write again to replace this "
    "token, replay the whole replies below, or run `{}` to install the model and write anything."
)
_NO_DRAWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Move:
    """A token, and the position that it was drawn from."""

    position: Position
    token: int


class SamplingLab(Panel):
    """Pass your own `apply_temperature`, `apply_top_p` or `apply_penalties` to run on them."""

    def __init__(
        self,
        preset: str = "Story",
        *,
        apply_temperature: Callable[..., Any] | None = None,
        apply_top_p: Callable[..., Any] | None = None,
        apply_penalties: Callable[..., Any] | None = None,
    ) -> None:
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        given = {"apply_temperature": apply_temperature, "apply_top_p": apply_top_p, "apply_penalties": apply_penalties}
        self._functions = {name: function for name, function in given.items() if function is not None}
        self._model, self._prompt = writing.answering_model(), PRESETS[preset]
        self._lock = threading.RLock()  # over the state below, and never held during a model call
        self._chance = np.random.default_rng()
        self._moves: list[Move] = []
        self._drawn = _NO_DRAWS
        self._busy = False
        self.work = Newest()
        with origins.uncaptioned():  # the widget names the origin of each part itself
            if course_settings.is_building():
                self._request_every_recording()
            self._position = Position.after(self._model, self._prompt.tokens())
            self.replies = WholeReplies(self._model, self._prompt, START)
        super().__init__(self._lay_out(), styles=["sampling"])
        self.add_class("lc-sampling")
        self._show_prompt()
        self._redraw()

    def _request_every_recording(self) -> None:
        for prompt in PRESETS.values():
            list(writing.likeliest_path(self._model, prompt))
            for point in coverage.grid(prompt):
                list(replies.replies(self._model, prompt, point))

    def _lay_out(self) -> list[ipywidgets.Widget]:
        self.presets = {name: button(name, partial(self._choose, prompt)) for name, prompt in PRESETS.items()}
        self.question = ipywidgets.Text(description="Prompt")
        self.opening = ipywidgets.Text(description="Reply starts")
        self.ask = button("Use my prompt", lambda: self._choose(Prompt(self.question.value, self.opening.value)))
        self.sliders = {
            name: ipywidgets.FloatSlider(
                getattr(START, name), min=low, max=high, step=SLIDER_STEPS[name], description=name
            )
            for name, (low, high) in RANGES.items()
        }
        self.mine = checkbox("Run on my functions", bool(self._functions))
        for control in (*self.sliders.values(), self.mine):
            control.observe(self._on_setting, "value")
        actions: dict[str, Callable[[], None]] = {
            "Draw one": partial(self._draw, 1),
            "Draw 1,000": partial(self._draw, 1000),
            "Write a token": partial(self._start_writing, 1),
            "Keep writing": partial(self._start_writing, RUN_OF_TOKENS),
            "Stop": partial(self._take_back, 0),
            "Take one back": partial(self._take_back, 1),
            "Start again": lambda: self._take_back(len(self._moves)),
        }
        self.buttons = {name: button(name, action) for name, action in actions.items()}
        self.buttons["Write a token"].add_class("lc-main")
        self.text, self.status, self.chart, self.draws, self.verdicts = (View() for _ in range(5))
        draws, writes = list(self.buttons.values())[:2], list(self.buttons.values())[2:]
        return [
            row(*self.presets.values()).add_class("lc-presets"),
            row(self.question, self.opening, self.ask).add_class("lc-prompt"),
            self.text,
            row(*writes),
            self.status,
            ipywidgets.Box(list(self.sliders.values())).add_class("lc-sliders"),
            View(HEADER),
            self.chart,
            row(*draws, *([self.mine] if self._functions else [])),
            self.draws,
            self.verdicts,
            self.replies,
        ]

    def picture(self) -> str:
        asked = f"<p><b>{escape(self._prompt.question)}</b> <code>{self.settings}</code></p>"
        views = (self.verdicts, self.replies.heading, self.replies.cards)
        return asked + self.text.body + HEADER + self.chart.body + "".join(view.body for view in views)

    @property
    def settings(self) -> Settings:
        return Settings(**{name: round(slider.value, 4) + 0.0 for name, slider in self.sliders.items()})

    # A slider redraws before its callback returns. The page holds further values back until then, and sends
    # only the newest, so a drag cannot queue up frames. Whatever needs the model goes to a thread.
    def _on_setting(self, _: object) -> None:
        with self._lock:
            self._drawn = _NO_DRAWS
            self._redraw()
            self.replies.follow(self._prompt, self.settings)

    def _redraw(self) -> None:
        trial = Trial(self._functions if self.mine.value else {})
        self._steps: Steps = take_steps(self._position.logits, self._position.counts, self.settings, trial.run)
        self._right = trial.right
        self._show_chart()
        if trial.overran:
            self.mine.value = False  # or every move of a slider would wait as long again
        self.verdicts.show(trial.report() if self.mine.value or trial.overran else "")

    def _show_chart(self) -> None:
        chart = Chart(self._position, self._steps, self._drawn, self._right)
        self.chart.draw(chart.html)
        self.draws.draw(chart.draws)

    def _draw(self, times: int) -> None:
        with self._lock:
            self._drawn = np.append(self._drawn, draw(self._steps.final, times, self._chance))
            self._show_chart()

    def _show_prompt(self) -> None:
        self.question.value, self.opening.value = self._prompt.question, self._prompt.opening
        for name, control in self.presets.items():
            (control.add_class if PRESETS[name] == self._prompt else control.remove_class)("lc-chosen")
        self._show_text()

    def _show_text(self, remark: str = "") -> None:
        written = [move.position.written(move.token) for move in self._moves if move.token not in END_TOKENS]
        self.text.show(
            f'<div class="lc-written lc-draft"><q>{escape(self._prompt.opening)}</q>{coloured(written)}'
            f"{'' if self._is_stuck() else '<i></i>'}</div>"
            f'<div class="lc-under">{legend()}<span>Logits {origins.describe(self._position.origin, self._model.name)}'
            "</span></div>"
        )
        self.status.show(remark)
        self._set_busy(self._busy)

    def _set_busy(self, busy: bool) -> None:
        self._busy = busy
        self.buttons["Stop"].disabled = not busy
        for name in ("Write a token", "Keep writing"):
            self.buttons[name].disabled = busy or (bool(self._moves) and self._moves[-1].token in END_TOKENS)
        for name in ("Take one back", "Start again"):
            self.buttons[name].disabled = not self._moves

    def _is_stuck(self) -> bool:
        """Whether the last token has no position after it: it ended the reply, or the model has not answered."""
        return bool(self._moves) and self._moves[-1].position is self._position

    def _go_to(self, position: Position, remark: str = "") -> None:
        self._position, self._drawn = position, _NO_DRAWS
        self._show_text(remark)
        self._redraw()

    def _in_background(self, job: Callable[[threading.Event], None]) -> None:
        def run(cancelled: threading.Event) -> None:
            def remark() -> str:
                job(cancelled)
                return self.status.body

            self.status.draw(remark)
            with self._lock:
                if not cancelled.is_set():
                    self._set_busy(False)

        with self._lock:
            self._set_busy(True)
            self.status.show("")
            self.work.start(run)

    def _choose(self, prompt: Prompt) -> None:
        self._in_background(partial(self._open, prompt))

    def _open(self, prompt: Prompt, cancelled: threading.Event) -> None:
        if not prompt.question.strip():
            raise InputError("The prompt is empty. Type a question, or choose a preset.")
        if len(prompt.question + prompt.opening) > MAX_CHARACTERS:
            raise InputError(f"This view takes prompts of up to {MAX_CHARACTERS:,} characters. Shorten yours.")
        if recordings.can_run_live(self._model):
            self.status.show('<p class="lc-soft" role="status">Reading the prompt…</p>')
        position = Position.after(self._model, prompt.tokens())
        with self._lock:
            if not cancelled.is_set():
                self._prompt, self._moves = prompt, []
                self._go_to(position)
                self._show_prompt()
                self.replies.follow(prompt, self.settings)

    def _start_writing(self, tokens: int) -> None:
        with self._lock:
            if self._is_stuck():
                self._take_back(1)
            self._in_background(partial(self._write, tokens))

    def _write(self, tokens: int, cancelled: threading.Event) -> None:
        for number in range(tokens):
            if number and self._position.origin == origins.RECORDED:
                cancelled.wait(PAUSE_SECONDS)
            with self._lock:
                if cancelled.is_set():
                    break
                move = Move(self._position, int(draw(self._steps.final, 1, self._chance)[0]))
            following, remark = self._look_ahead(move)
            with self._lock:
                if cancelled.is_set():
                    break
                self._moves.append(move)
                self._go_to(following, remark)
                if self._is_stuck():
                    break

    def _look_ahead(self, move: Move) -> tuple[Position, str]:
        """The position after `move`. If there is none, the one before it, and the reason."""
        if move.token in END_TOKENS:
            return move.position, notice("The model drew its end token, so the reply is finished.")
        try:
            return move.position.then(move.token), ""
        except recordings.NotRecorded:
            return move.position, notice(prose(_OFF_THE_PATH.format(weights.prepare_command(self._model))))
        except CourseError as error:
            return move.position, notice(prose(str(error)))

    def _take_back(self, tokens: int) -> None:
        with self._lock:
            self.work.cancel()
            self._set_busy(False)
            if tokens and self._moves:
                position = self._moves[-tokens].position
                del self._moves[-tokens:]
                self._go_to(position)
            elif not self._is_stuck():
                self.status.show("")

"""One text, asked about in each of the four ways, with the replies side by side."""

import threading
from dataclasses import dataclass
from functools import partial

import ipywidgets
import openai

from helpers import settings
from helpers.errors import InputError
from helpers.markup import escape, prose
from helpers.model import choice, origins
from helpers.model.client import connect
from helpers.model.rules import Json
from helpers.panel import Panel, View, button, notice, row, text_box
from helpers.structured import four_ways, judge, sample_feedback
from helpers.structured.samples import FEEDBACK_PROMPT, FEEDBACK_SCHEMA, VAGUE_PROMPT
from helpers.structured.ways import TESTS, Verdict
from helpers.widgets.background import Newest

REPLY_CAP = 100
MAX_CHARACTERS = 4_000
WAYS = four_ways(FEEDBACK_SCHEMA, "feedback")
SHORTCUTS = {"Complaint": 0, "Praise": 1, "Chinese": 8, "Question": 12, "Off topic": 16, "Vague prompt": 20}


@dataclass(frozen=True)
class Example:
    prompt: str
    text: str


class FourWays(Panel):
    def __init__(self) -> None:
        samples = sample_feedback()
        self._sentiments = {sample["text"]: sample["sentiment"] for sample in samples}
        self._client, self._model = connect(), choice.chat_model()
        self.work = Newest()
        self._examples_are_recorded = self._loading = False
        examples = {
            f"{sample['kind']}: {sample['text']}": Example(FEEDBACK_PROMPT, sample["text"]) for sample in samples
        }
        examples[f"vague prompt: {samples[0]['text']}"] = Example(VAGUE_PROMPT, samples[0]["text"])
        self.example = ipywidgets.Dropdown(options=list(examples.items()), index=1, description="Example")
        self.prompt = text_box("Prompt", self.example.value.prompt, rows=3)
        self.text = text_box("Text", self.example.value.text, rows=1)
        self.status = View()
        self.replies = View()
        shortcuts = [button(name, partial(self._load, index)) for name, index in SHORTCUTS.items()]
        controls = [
            row(*shortcuts),
            self.example,
            self.prompt,
            self.text,
            row(button("Ask all four ways", self.ask), self.status),
        ]
        super().__init__([*controls, self.replies], styles=["structured"])
        with origins.uncaptioned():
            for example in examples.values() if settings.is_building() else []:
                self._fill_columns(example, threading.Event())
            self._answer(self.example.value, threading.Event())
        self.example.observe(lambda _: self._load(self.example.index), "value")
        for box in (self.prompt, self.text):
            box.observe(lambda _: self._edited(), "value")

    def picture(self) -> str:
        return f"<p>{escape(self.text.value)}</p>{self.replies.body}{self.status.body}"

    def ask(self) -> None:
        """A live model is asked in the background, so that it never holds up the notebook."""
        asked = Example(self.prompt.value, self.text.value)
        if self._examples_are_recorded and asked == self.example.value:
            self.work.cancel()
            with origins.uncaptioned():
                self._answer(asked, threading.Event())
        else:
            self._forget("Asking…")
            self.work.start(partial(self._answer, asked))

    def _edited(self) -> None:
        if not self._loading:
            self._forget("Press the button to ask about this.")

    def _load(self, index: int) -> None:
        if self.example.index != index:
            self.example.index = index  # whose observer loads it
            return
        self._loading = True
        self.prompt.value, self.text.value = self.example.value.prompt, self.example.value.text
        self._loading = False
        self.ask()

    def _forget(self, status: str) -> None:
        """Clear the replies, and drop any that are still on their way."""
        self.work.cancel()
        self.status.show(f'<p class="lc-soft">{status}</p>')
        self.replies.show(_boxes({}))

    def _answer(self, asked: Example, cancelled: threading.Event) -> None:
        self.status.draw(lambda: self._fill_columns(asked, cancelled))

    def _fill_columns(self, asked: Example, cancelled: threading.Event) -> str:
        """Show each live reply as it comes, until the work is cancelled. Returns the status line."""
        if not asked.text.strip():
            raise InputError("Type a text to ask about, or choose an example.")
        if (size := len(asked.prompt + asked.text)) > MAX_CHARACTERS:
            raise InputError(f"The prompt and the text have {size:,} characters. Shorten them to {MAX_CHARACTERS:,}.")
        sources: set[str] = set()
        bodies: dict[str, str] = {}
        for way, extra in WAYS.items():
            bodies[way] = self._reply(asked, extra, sources)
            if cancelled.is_set():
                return self.status.body
            if sources != {origins.RECORDED} or len(bodies) == len(WAYS):
                self.replies.show(_boxes(bodies))
        self._examples_are_recorded |= origins.RECORDED in sources
        whence = " and ".join(origins.describe(source, self._model) for source in sorted(sources))
        return f'<p class="lc-soft">Answers {escape(whence)}.</p>' if sources else ""

    def _reply(self, asked: Example, extra: Json, sources: set[str]) -> str:
        try:
            response = self._client.chat.completions.create(
                model=self._model,
                messages=[{"role": "system", "content": asked.prompt}, {"role": "user", "content": asked.text}],
                temperature=0,
                max_completion_tokens=REPLY_CAP,
                **extra,
            )
        except openai.BadRequestError as error:
            reason = error.body.get("message", error.message) if isinstance(error.body, dict) else error.message
            return notice(f"The API refused this request. {escape(reason)}")
        sources.add(origins.origin(response))
        sentiment = self._sentiments.get(asked.text)
        verdict = judge(response, FEEDBACK_SCHEMA, {"sentiment": sentiment} if sentiment else None)
        usage = response.usage
        cost = f"{usage.prompt_tokens} tokens in, {usage.completion_tokens} out" if usage else ""
        reasons = "".join(f'<div class="lc-fault">{prose(reason)}</div>' for reason in verdict.reasons)
        return (
            f' <span class="lc-soft">{cost}</span><div>{_marks(verdict, labelled=bool(sentiment))}</div>'
            f'<div class="lc-reply-text lc-scroll">{escape(verdict.text)}</div>{reasons}'
        )


def _boxes(bodies: dict[str, str]) -> str:
    boxes = "".join(f'<div class="lc-way"><b>{way}</b>{bodies.get(way, "")}</div>' for way in WAYS)
    return f'<div class="lc-ways">{boxes}</div>'


def _marks(verdict: Verdict, labelled: bool) -> str:
    marks = [f'<span class="lc-mark lc-yes">✓ {test}</span>' for test in TESTS[: verdict.passed]]
    if verdict.passed < len(TESTS):
        marks.append(f'<span class="lc-mark lc-no">✗ {TESTS[verdict.passed]}</span>')
    elif not labelled:
        marks[-1] = '<span class="lc-mark">? you judge the values</span>'
    return " ".join(marks)

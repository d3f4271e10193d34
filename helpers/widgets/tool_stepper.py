"""Step through a real exchange between a user, your code and the model."""

import json
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import ipywidgets
import openai

import helpers
from helpers import settings, tokens, tools
from helpers.errors import CourseError, InputError
from helpers.markup import escape, prose, shortened
from helpers.model import origins
from helpers.model.rules import Json
from helpers.panel import Panel, View, button, notice, row
from helpers.tools import samples
from helpers.widgets.background import Newest

LANES = USER, CODE, MODEL = "User", "Your code", "Model"
ALL_WORK, ALL_OFF = "All tools work", "Tools are off"
MAX_QUESTION = 500  # characters
MAX_ROUNDS = 5
REPLY_CAP = 120


@dataclass(frozen=True)
class Scene:
    question: str
    functions: tuple[Callable[..., Any], ...]

    @property
    def conditions(self) -> list[str]:
        return [ALL_WORK, ALL_OFF, *map(_failing, self.functions)]


def _failing(function: Callable[..., Any]) -> str:
    return f"{function.__name__} fails"


@dataclass(frozen=True)
class Step:
    source: str
    target: str
    title: str
    text: str
    cost: str  # in words
    data: Any  # what travels, as JSON
    billed: int = 0
    failed: bool = False


def _out_of_order(**_: Any) -> None:
    raise ConnectionError("the service is not responding")


def steps_of(client: Any, model: str, scene: Scene, condition: str) -> Iterator[Step]:
    """Run the exchange under one of the scene's `conditions`."""
    offered = () if condition == ALL_OFF else scene.functions
    definitions = [tools.describe(function) for function in offered]
    functions = {f.__name__: _out_of_order if condition == _failing(f) else f for f in offered}
    messages = [{"role": "user", "content": scene.question}]
    yield Step(USER, CODE, "Question", scene.question, "nothing is billed yet", messages[-1])
    options: Json = {"temperature": 0, "max_completion_tokens": REPLY_CAP}
    requests = 0
    for event in tools.exchange(client, model, messages, definitions, functions, MAX_ROUNDS, **options):
        if isinstance(event, tools.Result):
            title = f"{event.name} {'fails' if event.failed else 'runs'}"
            cost = "billed with the next request"
            yield Step(CODE, CODE, title, event.content, cost, event.message, failed=event.failed)
        else:
            requests += 1
            yield _request_step(event, requests, model, definitions)
            yield from _reply_steps(event)


def _plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _request_step(reply: tools.Reply, number: int, model: str, definitions: list[Json]) -> Step:
    counted = tokens.count_messages(reply.sent, model, definitions)
    billed = reply.response.usage.prompt_tokens if reply.response.usage else counted
    share = counted - tokens.count_messages(reply.sent, model)
    text = f"{_plural(len(reply.sent), 'message')} and {_plural(len(definitions), 'tool definition')}"
    cost = f"{billed} tokens in" + (f", {share} of them for the tools" if definitions else "")
    data = {"messages": reply.sent} | ({"tools": definitions} if definitions else {})
    return Step(CODE, MODEL, f"Request {number}", text, cost, data, billed)


def _reply_steps(reply: tools.Reply) -> Iterator[Step]:
    message, response = reply.message, reply.response
    billed = response.usage.completion_tokens if response.usage else 0
    cost = f"{billed} tokens out, {origins.describe(helpers.origin(response), response.model)}"
    if calls := message.get("tool_calls"):
        text = "\n".join(f"{call['function']['name']}({call['function']['arguments']})" for call in calls)
        yield Step(MODEL, CODE, f"Asks for {_plural(len(calls), 'call')}", text, cost, message, billed)
    else:
        title = "Answers, cut off" if response.choices[0].finish_reason == "length" else "Answers"
        yield Step(MODEL, CODE, title, message["content"], cost, message, billed)
        yield Step(CODE, USER, "Shows the answer", message["content"], "nothing more is billed", message["content"])


class ToolStepper(Panel):
    """Pass `functions` and a `question` to add a scene with your own tools."""

    def __init__(self, functions: list[Callable[..., Any]] | None = None, question: str = "") -> None:
        self._client, self._model = helpers.connect(), helpers.MODEL
        self._scenes = self._all_scenes(functions, question)
        self._finished: dict[tuple[Scene, str], list[Step]] = {}
        self._steps: list[Step] = []
        self._status = ""
        self._lock = threading.RLock()
        self.work = Newest()

        self.scene = ipywidgets.Dropdown(options=list(self._scenes), description="Scene")
        self.question = ipywidgets.Text(description="Question", continuous_update=False).add_class("lc-tool-question")
        self.condition = ipywidgets.Dropdown(description="What if")
        self._setting_scene = False
        self.step = ipywidgets.IntSlider(1, min=1, max=1, description="Step")
        self.lanes, self.detail = View(), View()
        moves = row(button("Back", lambda: self._move(-1)), button("Next", lambda: self._move(1)), self.step)
        children = [row(self.scene, self.condition), row(self.question), moves, self.lanes, self.detail]
        super().__init__(children, styles=["tools"])

        self._set_scene()
        with origins.uncaptioned():
            if settings.is_building():
                self._record_presets()
            self._load(*self._chosen(), threading.Event())
        self.scene.observe(lambda _: self._change_scene(), "value")
        self.question.observe(lambda _: self._restart(), "value")
        self.condition.observe(lambda _: self._restart(), "value")
        self.step.observe(lambda _: self._draw(), "value")

    def picture(self) -> str:
        return _lanes(self._steps, len(self._steps)) + self._status

    def _all_scenes(self, functions: list[Callable[..., Any]] | None, question: str) -> dict[str, Scene]:
        if functions is not None and not (isinstance(functions, (list, tuple)) and functions and question):
            raise InputError('Give a list of functions and a question: ToolStepper([get_weather], "Is Oslo cold?").')
        for function in functions or []:
            tools.describe(function)
        handbook, weather = samples.KnowledgeBase(self._client), (samples.get_current_weather,)
        lookups = (handbook.search_knowledge_base, handbook.get_document_content)
        return ({"Your tools": Scene(question, tuple(functions))} if functions else {}) | {
            "Two cities": Scene("What is the weather in Paris and in Tokyo?", weather),
            "Handbook": Scene("How do I request leave?", lookups),
            "Chinese": Scene("北京今天天气怎么样？", weather),
            "Greeting": Scene("Hello", weather),
        }

    def _record_presets(self) -> None:
        for scene in self._scenes.values():
            for condition in scene.conditions:
                list(steps_of(self._client, self._model, scene, condition))

    def _set_scene(self) -> None:
        scene = self._scenes[self.scene.value]
        self._setting_scene = True
        self.condition.options = scene.conditions
        self.condition.value, self.question.value, self.step.value = ALL_WORK, scene.question, 1
        self._setting_scene = False

    def _change_scene(self) -> None:
        self._set_scene()
        self._restart()

    def _chosen(self) -> tuple[Scene, str]:
        return replace(self._scenes[self.scene.value], question=self.question.value.strip()), self.condition.value

    def _restart(self) -> None:
        if self._setting_scene:
            return
        with self._lock:
            self.work.cancel()
            self._show([], _WORKING, threading.Event())
        self.work.start(partial(self._load, *self._chosen()))

    def _load(self, scene: Scene, condition: str, cancelled: threading.Event) -> None:
        key = (scene, condition)
        steps, status = list(self._finished.get(key, [])), ""
        try:
            if not 0 < len(scene.question) <= MAX_QUESTION:
                raise InputError(f"Type a question of up to {MAX_QUESTION} characters, and press Enter.")
            for step in [] if steps else steps_of(self._client, self._model, scene, condition):
                steps.append(step)
                self._show(steps, _WORKING, cancelled)
                if cancelled.is_set():
                    return
            self._finished[key] = steps
        except (CourseError, openai.APIError) as error:
            status = notice(prose(str(error)))
        except Exception as error:  # in a thread it would go unseen, and the widget would wait for ever
            status = notice(escape(f"{type(error).__name__}: {error}"))
        self._show(steps, status, cancelled)

    def _show(self, steps: list[Step], status: str, cancelled: threading.Event) -> None:
        """Draw a run's steps so far, unless a newer run has taken its place."""
        with self._lock:
            if not cancelled.is_set():
                self._steps, self._status = list(steps), status
                self.step.max = max(len(steps), 1)
                self._draw()

    def _move(self, by: int) -> None:
        self.step.value += by

    def _draw(self) -> None:
        with self._lock:
            shown = self._steps[: self.step.value]
            self.lanes.show(_lanes(shown, len(self._steps)) + self._status)
            self.detail.show(_detail(shown[-1]) if shown else "")


_WORKING = '<p class="lc-soft" role="status">Waiting for the model…</p>'


def _lanes(shown: list[Step], total: int) -> str:
    heads = "".join(f'<b class="lc-lane">{lane}</b>' for lane in LANES)
    cards = "".join(_card(step, number, number == len(shown)) for number, step in enumerate(shown, 1))
    billed = sum(step.billed for step in shown)
    summary = f'<p class="lc-tally">Step {len(shown)} of {total}. <b>{billed:,}</b> tokens billed so far.</p>'
    return f'{summary}<div class="lc-lanes">{heads}{cards}</div>'


def _card(step: Step, number: int, current: bool) -> str:
    source, target = LANES.index(step.source), LANES.index(step.target)
    route = f"{step.source} → {step.target}" if source < target else f"{step.target} ← {step.source}"
    # Each lane is two columns wide, so that a message can reach into the next lane.
    way, columns = "lc-within", "3/5"
    if source != target:
        way, columns = (
            "lc-right" if source < target else "lc-left",
            "1/4" if USER in (step.source, step.target) else "4/7",
        )
    classes = f"lc-step {way}{' lc-now' * current}{' lc-broken' * step.failed}"
    return (
        f'<div class="{classes}" style="grid-area:{number + 1}/{columns.replace("/", "/auto/")}">'
        f'<b>{number}. {escape(step.title)}</b> <span class="lc-soft">{route if source != target else ""}</span>'
        f'<div class="lc-said">{escape(shortened(step.text, 400))}</div>'
        f'<div class="lc-soft">{escape(step.cost)}</div></div>'
    )


def _detail(step: Step) -> str:
    text = json.dumps(step.data, indent=2, ensure_ascii=False)
    return f'<p><b>This step as JSON</b></p><pre class="lc-json" tabindex="0">{escape(text[:20_000])}</pre>'

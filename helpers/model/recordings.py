"""Answer from a recording of the real model when there is one, and live otherwise.

A recording is one JSON file, named by a hash of its request. Only `llm-course build` writes them.
"""

import hashlib
import json
import os
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers import settings
from helpers.content import DATA
from helpers.errors import CourseError
from helpers.files import write_whole
from helpers.model import origins, shared_engine, weights
from helpers.model.catalog import Model
from helpers.model.rules import Json

FOLDER = DATA / "recordings"


class NotRecorded(CourseError):
    """The request has no recording, and the live model cannot be used."""


@dataclass
class Answer:
    events: Iterator[Json]
    model: str
    origin: str
    id: str
    created: int


def is_at_hand(model: Model) -> bool:
    """Whether `model` can run with no download."""
    return shared_engine.serves(model) or weights.is_installed(model)


def can_run_live(model: Model) -> bool:
    mode = settings.answers()
    return mode == "live" or (mode == "auto" and is_at_hand(model))


def answer(
    kind: str, model: Model, request: Json, produce: Callable[[], Iterable[Json]], repeatable: bool = True
) -> Answer:
    """The events for `request`. `produce` makes them on the live model, and runs only if it must."""
    path = FOLDER / f"{kind}-{_fingerprint([model.name, request])}.json"
    if settings.is_building():
        if not repeatable:
            raise CourseError("A lesson's request must be repeatable. Pass temperature=0 or a seed.")
        _record_if_needed(path, model, request, produce)
    if repeatable and settings.answers() != "live" and path.exists():
        origins.note(origins.RECORDED, model.name)
        events = json.loads(path.read_bytes())["events"]
        return Answer(iter(events), model.name, origins.RECORDED, path.stem.rpartition("-")[2], created=0)
    _require_live(model, repeatable)
    origins.note(origins.LOCAL, model.name)
    return Answer(iter(produce()), model.name, origins.LOCAL, uuid.uuid4().hex, int(time.time()))


def _require_live(model: Model, repeatable: bool = True) -> None:
    why = "has no recording" if repeatable else "has no seed and no temperature=0, so it cannot be a recording"
    if settings.answers() == "recorded":
        raise NotRecorded(
            f"This request {why}, and COURSE_ANSWERS=recorded forbids running {model.name}. "
            "Set COURSE_ANSWERS=auto, or run `llm-course build` if you changed a lesson."
        )
    if not can_run_live(model):
        raise NotRecorded(
            f"This request {why}, and {model.name} is not on this computer yet. Press the download button "
            f"in lesson 00, or run `{weights.prepare_command(model)}`, and then run this again."
        )
    if not is_at_hand(model):
        weights.install(model, lambda step, done: origins.working(f"{step.lower()}, {done:.0%}"))


def _whole_numbers(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _fingerprint(value: Any) -> str:
    # Learners' copies of released lessons find their recordings by this. It must never change.
    return hashlib.sha256(json.dumps(_whole_numbers(value), sort_keys=True).encode()).hexdigest()[:20]


def _record_if_needed(path: Path, model: Model, request: Json, produce: Callable[[], Iterable[Json]]) -> None:
    used = Path(os.environ[settings.BUILD_USED])
    stale = settings.BUILD_AFRESH in os.environ and path.name not in used.read_text().split()
    if stale or not path.exists():
        _require_live(model)
        events = ",\n".join(json.dumps(event, ensure_ascii=False) for event in produce())
        about = {"model": model.name, "revision": model.revision, "request": request}
        write_whole(path, f'{json.dumps(about, ensure_ascii=False)[:-1]},\n"events": [\n{events}\n]}}\n')
    with used.open("a") as file:
        file.write(path.name + "\n")

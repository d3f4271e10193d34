"""Tool calls and their results, retold in a form that the built-in model can use.

It was trained to turn one question into calls, and never saw a result. Shown its own calls as turns, it
repeats them or imitates their markup. So each round is folded into the user's message that led to it.
"""

from dataclasses import dataclass, field

from helpers.model import template
from helpers.model.rules import Json


@dataclass
class _Step:
    """A message, and the calls and results that followed it, with any words that came with the calls."""

    message: Json
    calls: list[Json] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def _steps(messages: list[Json]) -> list[_Step]:
    """`messages` must have each call's result after it, in the order of the calls."""
    steps: list[_Step] = []
    for message in messages:
        if message["role"] == "tool":
            steps[-1].results.append(template.text_of(message))
        elif message.get("tool_calls"):
            if not steps or steps[-1].message["role"] != "user":
                steps.append(_Step({"role": "user", "content": ""}))
            steps[-1].calls += [call["function"] for call in message["tool_calls"]]
            if words := template.text_of(message):
                steps[-1].remarks.append(f"{message.get('name', 'You')} said: {words}")
        else:
            steps.append(_Step(message))
    return steps


def calls_so_far(messages: list[Json]) -> list[Json]:
    """The calls that have been made since the user last spoke."""
    return next((step.calls for step in reversed(_steps(messages)) if step.message["role"] == "user"), [])


def _retold(step: _Step, wording: str) -> Json:
    if not step.calls:
        return step.message
    pairs = zip(step.calls, step.results, strict=True)
    returned = [f"{call['name']}({call['arguments']}) returned: {result}" for call, result in pairs]
    notes = "\n".join(step.remarks + returned)
    return step.message | {"content": wording.format(request=template.text_of(step.message), notes=notes)}


_TO_ANSWER = "{request}\n\nYour tools have run:\n{notes}\n\nTell me the outcome in plain words. Use only these results."
_TO_CALL = (
    "{request}\n\nThese calls were already made, so do not repeat them:\n{notes}\n\nWhat is the next call, if any?"
)


def for_answering(messages: list[Json]) -> list[Json]:
    return [_retold(step, _TO_ANSWER) for step in _steps(messages)]


def for_calling(messages: list[Json]) -> list[Json]:
    *earlier, last = _steps(messages)
    return [*(_retold(step, _TO_ANSWER) for step in earlier), _retold(last, _TO_CALL)]

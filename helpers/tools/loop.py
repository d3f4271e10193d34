"""The loop: ask the model, run its calls, and ask again until it answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from helpers.errors import CourseError, InputError
from helpers.model.rules import Json
from helpers.tools.calls import TOOL_SECONDS, Confirm, Functions, Result, run_call


class TooManyRounds(CourseError, RuntimeError):
    """The model was still calling tools when its requests ran out."""


@dataclass(frozen=True)
class Reply:
    """One request and its response."""

    sent: list[Any]
    response: Any

    @property
    def message(self) -> Json:
        """The assistant's message, ready to append to a history."""
        message = self.response.choices[0].message
        calls = [
            {"id": c.id, "type": "function", "function": {"name": c.function.name, "arguments": c.function.arguments}}
            for c in message.tool_calls or []
        ]
        if calls:
            return {"role": "assistant", "content": message.content, "tool_calls": calls}
        return {"role": "assistant", "content": message.content or getattr(message, "refusal", None) or ""}


def exchange(
    client: Any,
    model: str,
    messages: Sequence[Any],
    tools: Sequence[Mapping[str, Any]],
    functions: Functions,
    max_rounds: int = 5,
    *,
    confirm: Confirm | None = None,
    seconds: float | None = TOOL_SECONDS,
    **settings: Any,
) -> Iterator[Reply | Result]:
    """Each reply and each tool result, as it happens. The last is the reply that answers.

    `settings` go into every request, except that a forced `tool_choice` holds for the first only.
    Calls in the last allowed reply do not run, since the model would never hear of them.
    """
    _check(messages, functions, max_rounds, settings)
    history = list(messages)
    if tools:
        settings["tools"] = tools
    for rounds_left in reversed(range(max_rounds)):
        reply = Reply(list(history), client.chat.completions.create(model=model, messages=list(history), **settings))
        yield reply
        if "tool_calls" not in reply.message:
            return
        history.append(reply.message)
        for call in reply.message["tool_calls"] if rounds_left else []:
            result = run_call(call, functions, tools or (), confirm, seconds)
            history.append(result.message)
            yield result
        _stop_forcing(settings)
    raise TooManyRounds(
        f"The model was still calling tools after {max_rounds} requests. "
        "Raise max_rounds, or check that the tools' results give it what it needs."
    )


def _check(messages: Any, functions: Any, max_rounds: Any, settings: Json) -> None:
    if not isinstance(messages, (list, tuple)):
        raise InputError('messages must be a list, such as [{"role": "user", "content": "Hello"}].')
    if not (isinstance(functions, Mapping) and all(map(callable, functions.values()))):
        raise InputError('functions must map names to functions, such as {"get_weather": get_weather}.')
    if not isinstance(max_rounds, int) or max_rounds < 0:
        raise InputError(f"max_rounds must be a whole number of requests, not {max_rounds!r:.40}.")
    if settings.get("stream"):
        raise InputError("This loop reads whole replies. For a stream, use collect_calls and run_call.")


def _stop_forcing(settings: Json) -> None:
    choice = settings.pop("tool_choice", None)
    if isinstance(choice, Mapping) and "allowed_tools" in choice:
        settings["tool_choice"] = {**choice, "allowed_tools": choice["allowed_tools"] | {"mode": "auto"}}


def run_tool_loop(
    client: Any,
    model: str,
    messages: Sequence[Any],
    tools: Sequence[Mapping[str, Any]],
    functions: Functions,
    max_rounds: int = 5,
    **options: Any,
) -> str:
    """The model's final text. `messages` is left unchanged, and `options` are those of `exchange`."""
    *_, answer = exchange(client, model, messages, tools, functions, max_rounds, **options)
    return answer.message["content"]


def with_settings(client: Any, **settings: Any) -> Any:
    """A stand-in for `client` whose `chat.completions.create` always sends `settings`, such as temperature=0."""

    def create(**request: Any) -> Any:
        return client.chat.completions.create(**request | settings)

    return SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))

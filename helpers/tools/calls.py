"""Run one call that a model asked for. Whatever goes wrong becomes a result that the model can read."""

import asyncio
import contextvars
import inspect
import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

import pydantic
import pydantic_core

from helpers.errors import InputError
from helpers.markup import printable
from helpers.model import schemas
from helpers.model.json_text import load_json
from helpers.model.recordings import NotRecorded
from helpers.model.rules import Json

Functions = Mapping[str, Callable[..., Any]]
Confirm = Callable[[str, Json], bool]  # takes a tool's name and its checked arguments

TOOL_SECONDS = 30
MAX_CHARACTERS = 100_000  # of a call's arguments, and of its result


@dataclass(frozen=True)
class Result:
    call_id: str
    name: str
    arguments: str
    content: str
    failed: bool = False

    @property
    def message(self) -> Json:
        return {"role": "tool", "tool_call_id": self.call_id, "content": self.content}


def parse_arguments(text: str | None) -> Json:
    """A call's arguments. An empty text means none. Anything but a JSON object raises `InputError`."""
    if not isinstance(text, str | None):
        raise InputError(f"The arguments must be JSON text, not {type(text).__name__}.")
    if not text or not text.strip():
        return {}
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The arguments are longer than {MAX_CHARACTERS:,} characters.")
    try:
        arguments = load_json(text)
    except ValueError as error:
        raise InputError(f"The arguments are not valid JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise InputError(f"The arguments must be a JSON object, but they are {text:.60}.")
    return arguments


def run_call(
    call: Any,
    functions: Functions,
    tools: Sequence[Mapping[str, Any]] = (),
    confirm: Confirm | None = None,
    seconds: float | None = TOOL_SECONDS,
) -> Result:
    """Check and run `call`, which is the SDK's tool call or the same as a dictionary.

    Only a name in `functions` can run, only with arguments that fit its definition in `tools` and its
    signature, and only if `confirm` agrees. It runs in a thread and is given up after `seconds`.
    With `seconds=None` it runs in this thread, as a tool that holds a SQLite connection needs.
    """
    plain = call if isinstance(call, Mapping) else {"id": call.id, "function": vars(call.function)}
    name, text = plain["function"]["name"], plain["function"]["arguments"]
    try:
        if name not in functions:
            raise InputError(f"There is no tool called {name!r:.80}. The tools are: {', '.join(functions) or 'none'}.")
        arguments = parse_arguments(text)
        _check_against_definition(name, arguments, tools)
        arguments = _as_annotated(functions[name], arguments)
        if confirm and not confirm(name, arguments):
            raise InputError(f"The user declined, so {name} did not run.")
        content = _as_text(_run(functions[name], arguments, seconds))
    except NotRecorded:
        raise  # the learner can fix this, and the model cannot
    except (Exception, SystemExit) as error:
        reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Result(plain["id"], name, text, printable(f"Error: {reason:.1000}"), failed=True)
    return Result(plain["id"], name, text, content)


def _check_against_definition(name: str, arguments: Json, tools: Sequence[Mapping[str, Any]]) -> None:
    for tool in tools:
        if tool["function"]["name"] != name or not (schema := tool["function"].get("parameters")):
            continue
        if unusable := schemas.problems(schema):
            raise InputError(f"The definition of {name} is unusable. {unusable[0]}")
        # A parameter that the definition leaves out is not the model's to set.
        closed = ({"additionalProperties": False} if schema.get("properties") else {}) | schema
        if broken := schemas.violations(closed, arguments):
            raise InputError(f"Bad arguments for {name}. " + " ".join(f"{problem}." for problem in broken[:5]))


def _as_annotated(function: Callable[..., Any], arguments: Json) -> Json:
    """The arguments as the types that `function` declares, such as a date or a pydantic model."""
    try:
        parameters = inspect.signature(function, eval_str=True).parameters
    except (ValueError, NameError):  # a built-in, or an annotation that only a type checker can read
        return arguments
    converted = dict(arguments)
    for name, value in arguments.items():
        if name in parameters and parameters[name].annotation is not inspect.Parameter.empty:
            try:
                converted[name] = pydantic.TypeAdapter(parameters[name].annotation).validate_python(value)
            except pydantic.ValidationError as error:
                raise InputError(f"Bad argument {name}: {error.errors()[0]['msg']}.") from None
    return converted


def _run(function: Callable[..., Any], arguments: Json, seconds: float | None) -> Any:
    def call() -> Any:
        value = function(**arguments)
        return asyncio.run(value) if inspect.iscoroutine(value) else value

    if seconds is None:
        return call()
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    # A daemon, since an executor's thread would keep Python from exiting while the tool hangs.
    threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True).start()
    if not wait([outcome], seconds).done:
        raise InputError(f"The tool gave no result in {seconds:g} seconds. It may still finish, so do not repeat it.")
    return outcome.result()


def _as_text(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=_jsonable)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The tool ran, but its result is longer than {MAX_CHARACTERS:,} characters. Ask for less.")
    return printable(text)


def _jsonable(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterator):  # it may never end
        raise InputError("The tool returned an iterator. It must return a list.")
    return pydantic_core.to_jsonable_python(value, fallback=str)

"""A history's messages, and the blocks in which they must stay or go together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from helpers.errors import InputError
from helpers.model import template
from helpers.tokens.chat import dumped

Message = dict[str, Any]
History = Sequence[Any]  # dictionaries, or the SDK's own message objects
_SPEAKERS = ("system", "developer", "user", "assistant")
ROLES = (*_SPEAKERS, "tool")


class Sent(dict[str, Any]):
    """A message that also knows which messages of the history it carries, and in what form."""

    __slots__ = ("fate", "sources")

    def __init__(self, message: Mapping[str, Any], fate: str, sources: Iterable[int]) -> None:
        super().__init__(message)
        self.fate, self.sources = fate, tuple(sources)


def is_plain(message: Any) -> bool:
    """Whether it is just a speaker and a text. Nearly all messages are, and those need no other check."""
    if not (isinstance(message, dict) and len(message) == 2):
        return False
    return type(message.get("content")) is str and message.get("role") in _SPEAKERS


def fault(message: Any) -> str:
    """What is wrong with a message, or "" if nothing is."""
    if not isinstance(message, dict):
        return 'it must look like {"role": "user", "content": "Hello"}'
    role, content, calls = message.get("role"), message.get("content"), message.get("tool_calls")
    if role not in ROLES:
        return f"its role is {role!r:.40}, and must be one of {', '.join(ROLES)}"
    if calls and not (role == "assistant" and isinstance(calls, list) and all(map(_is_call, calls))):
        return "tool_calls must be an assistant's list of calls, each with an id and a function's name and arguments"
    if role == "tool" and not isinstance(message.get("tool_call_id"), str):
        return "a tool result needs the tool_call_id of its call"
    if not isinstance(message.get("name") or "", str):
        return "its name must be a string"
    if content is None:
        return "" if role == "assistant" else "it has no content"
    if not (isinstance(content, str) or (isinstance(content, list) and all(map(_is_text_part, content)))):
        return "its content must be a string or a list of text parts"
    return ""


def _is_call(call: Any) -> bool:
    if not (isinstance(call, dict) and isinstance(function := call.get("function"), dict)):
        return False
    return all(isinstance(part, str) for part in (call.get("id"), function.get("name"), function.get("arguments")))


def _is_text_part(part: Any) -> bool:
    return isinstance(part, dict) and isinstance(part.get("text"), str)


def checked(message: Any, label: object) -> Message:
    """`message` as a dictionary. `label` is its position or name, for the error."""
    message = dumped(message)
    if problem := fault(message):
        raise InputError(f"Message {label} cannot be used: {problem}.")
    return message


def at(history: History, index: int) -> Message:
    """Messages are checked as they are reached, so that a long history costs nothing until it is read."""
    return checked(history[index], index)


def blocks(history: History, start: int = 0, stop: int | None = None, fate: str = "kept") -> Iterator[list[Sent]]:
    """From the newest back to `start`: each plain message alone, and each tool call with all its results.

    A call that lacks a result, a result that lacks its call and an empty reply are skipped: the API refuses them.
    """
    results: list[Sent] = []
    for index in reversed(range(start, len(history) if stop is None else stop)):
        if is_plain(entry := history[index]):
            yield [Sent(entry, fate, (index,))]
            results = []
            continue
        message = Sent(checked(entry, index), fate, (index,))
        if message["role"] == "tool":
            results.append(message)
            continue
        if calls := message.get("tool_calls"):
            if sorted(call["id"] for call in calls) == sorted(result["tool_call_id"] for result in results):
                yield [message, *reversed(results)]
        elif message.get("content") is not None:
            yield [message]
        results = []


def spoken(message: Message) -> str:
    """All that a message says, tool calls included."""
    calls = [f"{call['function']['name']}({call['function']['arguments']})" for call in message.get("tool_calls") or []]
    return " ".join(filter(None, [template.text_of(message), *calls]))


def whole_number(name: str, value: Any, least: int = 0) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise InputError(f"{name} is {value!r:.40}. It must be a whole number, {least} or more.")

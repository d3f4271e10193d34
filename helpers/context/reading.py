"""Read a learner's own messages from JSON or JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from helpers.context.history import Message, fault
from helpers.errors import InputError
from helpers.files import read_text

MAX_MEGABYTES = 20
_BLANKS = re.compile(r"[ \t\r\n]*")
_PUNCTUATION = re.compile(r"[ \t\r\n,:]*")
_decode = json.JSONDecoder().raw_decode


def read_messages(path: str | Path) -> list[Message]:
    """The messages in a file: a list of them, an object with such a list as "messages", or one on each line."""
    path = Path(path).expanduser()
    text = read_text(path, MAX_MEGABYTES)

    def refusal(position: int, cause: str) -> InputError:
        return InputError(f"{path.name}, line {text.count(chr(10), 0, position) + 1}: {cause}")

    messages = []
    try:
        for position, message in _candidates(text):
            if problem := fault(message):
                raise refusal(position, f"this message cannot be used, as {problem}.")
            messages.append(message)
    except json.JSONDecodeError as error:
        advice = "Look for a missing or extra comma, bracket or double quote there or just before."
        raise refusal(error.pos, f"this is not JSON ({error.msg}, column {error.colno}). {advice}") from None
    except _SecondConversation as second:
        raise refusal(second.args[0], "a second conversation starts here. Keep one in a file.") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{path.name} holds a value that is nested too deeply or too long. Remove it.") from None
    if not messages:
        raise InputError(f'{path.name} holds no messages. Each looks like {{"role": "user", "content": "Hello"}}.')
    return messages


class _SecondConversation(Exception):
    pass


def _candidates(text: str) -> Iterator[tuple[int, Any]]:
    """Each value that should be a message, with the position at which it starts."""
    position = first = _skip(_BLANKS, text, 0)
    seen_a_list = False
    while position < len(text):
        value, end = _decode(text, position)
        is_wrapped = isinstance(value, dict) and isinstance(value.get("messages"), list)
        is_list = is_wrapped or isinstance(value, list)
        if seen_a_list or (is_list and position != first):
            raise _SecondConversation(position)
        if is_wrapped:
            members = list(_children(text, position))
            names = [name for _, name in members[::2]]
            position = dict(zip(names, members[1::2], strict=True))["messages"][0]
        yield from _children(text, position) if is_list else [(position, value)]
        position, seen_a_list = _skip(_BLANKS, text, end), is_list


def _children(text: str, opening: int) -> Iterator[tuple[int, Any]]:
    """The items of a valid JSON list, or the names and values of an object, each with its position."""
    position = opening + 1
    while text[position := _skip(_PUNCTUATION, text, position)] not in "]}":
        value, end = _decode(text, position)
        yield position, value
        position = end


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position

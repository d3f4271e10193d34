"""Put streamed fragments of tool calls back together."""

from collections.abc import Iterable
from typing import Any

from helpers.model.rules import Json


def collect_calls(chunks: Iterable[Any]) -> list[Json]:
    """The first choice's calls in order of `index`, as an assistant message's `tool_calls` holds them.

    The arguments stay text, since they are not JSON until the last fragment has come.
    """
    calls: dict[int, Json] = {}
    for chunk in chunks:
        for choice in chunk.choices:
            for fragment in (choice.delta.tool_calls or []) if choice.index == 0 else []:
                empty = {"id": "", "type": "function", "function": {"name": "", "arguments": ""}}
                call = calls.setdefault(fragment.index, empty)
                call["id"] = fragment.id or call["id"]
                if fragment.function:
                    call["function"]["name"] = fragment.function.name or call["function"]["name"]
                    call["function"]["arguments"] += fragment.function.arguments or ""
    return [calls[index] for index in sorted(calls)]

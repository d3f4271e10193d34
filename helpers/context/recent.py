"""The two strategies that keep the newest messages word for word, and the parts that the others share."""

from collections.abc import Iterable
from dataclasses import dataclass

from helpers.context.history import History, Message, Sent, blocks, whole_number
from helpers.context.room import Room
from helpers.model import template

OPENING_CHARACTERS = 60


def newest(history: History, room: Room, tokens: int | None = None, keep: int | None = None) -> list[Sent]:
    """The newest messages that fit in `tokens` (or the whole room): at most `keep`, and no half of a tool call."""
    start = 0 if keep is None else max(len(history) - keep, 0)
    return _fill(blocks(history, start), room, room.tokens if tokens is None else tokens)


def _fill(newest_first: Iterable[list[Sent]], room: Room, tokens: int, largest: int | None = None) -> list[Sent]:
    taken: list[Sent] = []
    for block in newest_first:
        size = room.cost(block)
        if largest is not None and size > largest:
            block = [_within(largest, message, room) for message in block]
            size = room.cost(block)
        tokens -= size
        if tokens < 0:
            break  # skipping on to older messages would leave a hole in the conversation
        taken += block[::-1]
    return taken[::-1]


def first_index(messages: list[Sent], history: History) -> int:
    """Where in the history these newest messages begin."""
    return messages[0].sources[0] if messages else len(history)


def note(heading: str, lines: Iterable[tuple[str, Iterable[int]]], fate: str, room: Room, tokens: int) -> list[Sent]:
    """One user message of the newest `lines` that fit in `tokens`, or none. Each line comes with its sources."""

    def message(taken: list[tuple[str, Iterable[int]]]) -> list[Sent]:
        content = "\n".join([heading, *(text for text, _ in reversed(taken))])
        return [Sent({"role": "user", "content": content}, fate, (i for _, sources in taken for i in sources))]

    # Lines are priced alone, which is quick and nearly exact. The count of the whole has the last word.
    framing, taken = room.cost([{"role": "user", "content": ""}]), []
    left = tokens - room.cost(message([]))
    if left > 0:
        for line in lines:
            taken.append(line)
            left -= room.cost([{"role": "user", "content": line[0] + "\n"}]) - framing
            if left <= 0:
                break
    while taken and room.cost(whole := message(taken)) > tokens:
        taken.pop()
    return whole if taken else []


@dataclass(frozen=True)
class LastN:
    """The last `keep` messages, or fewer if they do not fit or the first is a tool result."""

    keep: int = 4

    def __post_init__(self) -> None:
        whole_number("keep", self.keep)

    def __call__(self, history: History, question: Message, room: Room) -> list[Sent]:
        return newest(history, room, keep=self.keep)


@dataclass(frozen=True)
class TokenBudget:
    """As many of the newest messages as fit. One of over `largest` tokens (or the whole room) gets a stand-in."""

    largest: int | None = None

    def __post_init__(self) -> None:
        if self.largest is not None:
            whole_number("largest", self.largest)

    def __call__(self, history: History, question: Message, room: Room) -> list[Sent]:
        return _fill(blocks(history), room, room.tokens, room.tokens if self.largest is None else self.largest)


def _within(largest: int, message: Sent, room: Room) -> Sent:
    size = room.cost([message])
    if size <= largest:
        return message
    opening = " ".join(template.text_of(message)[:OPENING_CHARACTERS].split())
    text = f"[Message {message.sources[0]} is left out: {size} tokens. It begins: {opening}...]"
    stand_in = Sent(message | {"content": text}, "shortened", message.sources)
    return stand_in if room.cost([stand_in]) < size else message

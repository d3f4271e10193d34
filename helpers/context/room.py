"""The tokens that a strategy may spend, and what messages cost."""

from collections.abc import Callable, Iterable

from helpers.context.history import Message

Counter = Callable[[Message], int]  # the tokens that one message adds to a request


class Room:
    """`tokens` is what is left of the window after the system prompt, the tools, the question and the reply."""

    def __init__(self, tokens: int, count: Counter) -> None:
        self.tokens = tokens
        self._count = count
        self._counted: dict[int, tuple[Message, int]] = {}  # holding the message keeps its id from being reused

    def cost(self, messages: Iterable[Message]) -> int:
        """The tokens that `messages` add, framing included. Each is counted once, so do not edit it afterwards."""
        total = 0
        for message in messages:
            if (known := self._counted.get(id(message))) is None:
                known = self._counted[id(message)] = (message, self._count(message))
            total += known[1]
        return total

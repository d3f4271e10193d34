"""`fit`: build a request that fits the window, whichever strategy chooses the memory."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from helpers import tokens
from helpers.context.history import History, Message, Sent, blocks, checked, is_plain, whole_number
from helpers.context.recent import TokenBudget
from helpers.context.room import Counter, Room
from helpers.errors import InputError
from helpers.model import choice
from helpers.tokens.chat import counter_for

# Given the history, the new question and the room, return the messages to send between system prompt and question.
Strategy = Callable[[History, Message, Room], Sequence[Message]]


class DoesNotFit(InputError):
    """The request is `over` tokens too long."""

    def __init__(self, message: str, over: int = 0) -> None:
        super().__init__(message)
        self.over = over


@dataclass(frozen=True)
class Context:
    messages: list[Any]  # ready to send
    tokens: int  # of the whole prompt, tools included
    memory: Sequence[Message] = field(repr=False)  # what the strategy returned
    memory_tokens: int

    def fates(self, history: History) -> list[str]:
        """For each message: kept, dropped, shortened, summarised, retrieved or keywords."""
        fates = ["dropped"] * len(history)
        unmatched = len(history)
        for message in reversed(self.memory):
            if isinstance(message, Sent):
                for index in message.sources:
                    if index < len(fates) and fates[index] != "kept":
                        fates[index] = message.fate
            elif (found := _last_place(message, history, unmatched)) is not None:
                fates[found], unmatched = "kept", found
        return fates


def _last_place(message: Message, history: History, stop: int) -> int | None:
    places = range(stop - 1, -1, -1)
    itself = next((index for index in places if history[index] is message), None)
    return itself if itself is not None else next((index for index in places if history[index] == message), None)


def fit(
    system: str,
    history: History,
    question: str | Message,
    strategy: Strategy | None = None,
    *,
    budget: int | None = None,
    reserve: int = 256,
    model: str | None = None,
    tools: Sequence[Mapping[str, Any]] | None = None,
    count: Counter | None = None,
) -> Context:
    """The system prompt, what `strategy` remembers of `history`, and the question, with `reserve` tokens to spare.

    `budget` covers prompt and reply, and defaults to the chosen model's window. `count` replaces the model's own
    count of a history message.
    """
    model = model or choice.chat_model()
    budget = choice.context_window() if budget is None else budget
    whole_number("budget", budget)
    whole_number("reserve", reserve)
    if not isinstance(system, str):
        raise InputError(f"The system prompt must be a string, not {type(system).__name__}.")
    if not isinstance(history, (list, tuple)):
        raise InputError(f"The history must be a list of messages, not {type(history).__name__}.")
    first = {"role": "system", "content": system}
    last = dict(checked({"role": "user", "content": question} if isinstance(question, str) else question, "question"))
    if last["role"] != "user":
        raise InputError("The question must be a string or a user's message.")

    fixed = int(tokens.count_messages([first, last], model, tools))
    if (over := fixed + reserve - budget) > 0:
        raise DoesNotFit(
            f"Over by {over:,} tokens with no history at all: the system prompt{', the tools' if tools else ''} and "
            f"the question take {fixed:,} and the reply {reserve:,}, in a budget of {budget:,}. "
            "Shorten them, or reserve less for the reply.",
            over,
        )
    room = Room(budget - reserve - fixed, count or counter_for(model))
    memory = _sendable((strategy or TokenBudget())(history, dict(last), room))
    used = room.cost(memory)
    if (over := fixed + used + reserve - budget) > 0:
        raise DoesNotFit(f"The strategy went over by {over:,} tokens. Keep room.cost(...) within room.tokens.", over)
    return Context([first, *map(dict, memory), last], fixed + used, memory, used)


def _sendable(chosen: Any) -> list[Message]:
    if not isinstance(chosen, (list, tuple)):
        raise InputError(f"A strategy must return a list of messages, not {type(chosen).__name__}.")
    if all(map(is_plain, chosen)):
        return list(chosen)
    memory = [checked(message, f"{index} from the strategy") for index, message in enumerate(chosen)]
    suspect = any(m["role"] == "tool" or m.get("tool_calls") or m.get("content") is None for m in memory)
    if suspect and sum(map(len, blocks(memory))) < len(memory):
        raise InputError(
            "The strategy parted a tool call from its results, or kept a reply with no content. "
            "helpers.context.newest keeps calls whole."
        )
    return memory

"""Bring back the old turns whose meaning is nearest to the question."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from helpers.context.history import History, Message, Sent, blocks, spoken, whole_number
from helpers.context.log import Log
from helpers.context.recent import first_index, newest
from helpers.context.room import Room
from helpers.markup import printable
from helpers.model import choice

BATCH = 256
PASSAGE_CHARACTERS = 1000


class Embedder:
    """Turns texts into rows of unit length. It never embeds a text twice, and with a `log`, not after a restart."""

    def __init__(self, client: Any, model: str | None = None, log: Log | None = None, conversation: str = "main"):
        self.client, self.model = client, model or choice.embedding_model()
        self.log, self.conversation = log, conversation
        self.tokens_used = 0
        self._known: dict[str, np.ndarray] = {}

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        missing = [text for text in dict.fromkeys(texts) if text not in self._known]
        if self.log and missing:
            self._known |= self.log.vectors(self.model, missing)
            missing = [text for text in missing if text not in self._known]
        for start in range(0, len(missing), BATCH):
            self._embed(missing[start : start + BATCH])
        return np.array([self._known[text] for text in texts])

    def _embed(self, texts: list[str]) -> None:
        response = self.client.embeddings.create(model=self.model, input=list(map(printable, texts)))
        fresh = {texts[item.index]: np.array(item.embedding, np.float32) for item in response.data}
        fresh = {text: vector / (np.linalg.norm(vector) or 1) for text, vector in fresh.items()}
        self.tokens_used += response.usage.total_tokens if response.usage else 0
        if self.log:
            self.log.save_vectors(self.model, fresh)
            self.log.record_usage(self.conversation, response, "embedding")
        self._known |= fresh


def passages(text: str) -> list[str]:
    """`text` in pieces that are short enough for the built-in embedding model, which is the strictest."""
    if len(text) > PASSAGE_CHARACTERS or _too_many_tokens(text):
        middle = len(text) // 2
        return passages(text[:middle]) + passages(text[middle:])
    return [text] if text.strip() else []


def _too_many_tokens(text: str) -> bool:
    from helpers.model import embeddings

    if len(printable(text).encode()) < embeddings.MAX_TOKENS - 2:  # a token takes a byte at least
        return False
    return len(embeddings.tokens_of(text)) > embeddings.MAX_TOKENS


def turns(history: History, stop: int) -> list[list[Sent]]:
    """The messages before `stop`, oldest first, in turns: a user's message and all that answered it."""
    grouped: list[list[Sent]] = []
    for block in reversed(list(blocks(history, stop=stop, fate="retrieved"))):
        if block[0]["role"] == "user" or not grouped:
            grouped.append([])
        grouped[-1] += block
    return grouped


@dataclass(frozen=True)
class Retrieval:
    """Up to `top` old turns that are most like the question, in their old order, then the last `recent` messages.

    `embed` turns a list of texts into rows of unit length. A turn is as near as its nearest passage.
    """

    embed: Callable[[Sequence[str]], np.ndarray]
    top: int = 3
    recent: int = 2

    def __post_init__(self) -> None:
        whole_number("top", self.top)
        whole_number("recent", self.recent)

    def __call__(self, history: History, question: Message, room: Room) -> list[Sent]:
        tail = newest(history, room, room.tokens // 2, self.recent)
        left = room.tokens - room.cost(tail)
        old = turns(history, first_index(tail, history))
        chosen = []
        for place in self._nearest(old, question)[: self.top]:
            if (cost := room.cost(old[place])) <= left:
                chosen.append(place)
                left -= cost
        return [message for place in sorted(chosen) for message in old[place]] + tail

    def _nearest(self, old: list[list[Sent]], question: Message) -> list[int]:
        asked = passages(spoken(question))
        pieces = {place: found for place, turn in enumerate(old) if (found := _passages_of(turn))}
        if not (asked and pieces and self.top):
            return []
        vectors = self.embed([*asked, *(piece for found in pieces.values() for piece in found)])
        similarity = (vectors[len(asked) :] @ vectors[: len(asked)].T).max(axis=1)
        starts = list(accumulate(map(len, pieces.values()), initial=0))[:-1]
        scores = dict(zip(pieces, np.maximum.reduceat(similarity, starts).round(5), strict=True))
        return sorted(scores, key=lambda place: (scores[place], place), reverse=True)  # a tie goes to the newer


def _passages_of(turn: list[Sent]) -> list[str]:
    return passages("\n".join(map(spoken, turn)))

"""Several whole replies to one prompt, with the probability that the model gave each token."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from helpers.model import chat_rules, generation, recordings
from helpers.model.catalog import ChatModel
from helpers.sampling.prompts import Prompt
from helpers.sampling.settings import Settings

HOW_MANY = 3
CAP = 20  # tokens in a reply


@dataclass(frozen=True)
class Written:
    """One token of a reply."""

    spelling: bytes
    probability: float | None  # the model's own, before any setting


@dataclass(frozen=True)
class Reply:
    tokens: list[Written]
    finish_reason: str
    origin: str


def replies(model: ChatModel, prompt: Prompt, settings: Settings, seed: int = 0) -> Iterator[Reply]:
    """Each reply as soon as it is finished. The engine draws them, not the arithmetic of this package."""
    ids = prompt.tokens()
    room = chat_rules.reply_room(len(ids), CAP)
    # Scoring a token that ends inside a character takes a call of its own, and Chinese is full of them.
    scored = (prompt.question + prompt.opening).isascii()
    request = settings.arguments() | {"seed": seed, "n": HOW_MANY, "logprobs": scored}
    answer = recordings.answer(
        "continuation",
        model,
        request | {"prompt": ids, "max_completion_tokens": CAP},
        produce=lambda: generation.replies(model, ids, room, request),
    )
    tokens: list[Written] = []
    for event in answer.events:
        tokens += [Written(bytes(entry["bytes"]), math.exp(entry["logprob"])) for entry in event.get("logprobs", [])]
        if not scored and "content" in event:
            tokens.append(Written(event["content"].encode(), None))
        if "finish_reason" in event:
            yield Reply(tokens, event["finish_reason"], answer.origin)
            tokens = []

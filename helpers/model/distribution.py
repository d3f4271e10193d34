"""The built-in model's next-token logits over its whole vocabulary, which the client's limit of 20 hides."""

import base64
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from helpers.errors import InputError
from helpers.model import catalog, generation, recordings, tokenizer
from helpers.model.catalog import ChatModel
from helpers.model.rules import Json

FORMAT = 1  # of `pack`; it is part of the request, so a new format gets new recordings


@dataclass(frozen=True, eq=False)
class Distribution:
    logits: NDArray[np.float64]  # by token id, shifted so that the largest is 0
    origin: str


def after(model: ChatModel, prompt: Sequence[int]) -> Distribution:
    """What `model` makes of the token that follows `prompt`, before any sampling parameter is applied."""
    if not 0 < len(prompt) < catalog.CONTEXT_WINDOW:
        raise InputError(
            f"This prompt has {len(prompt):,} tokens, and the model takes 1 to {catalog.CONTEXT_WINDOW - 1:,}. "
            "Change its length."
        )

    def produce() -> Iterator[Json]:
        logprobs = generation.next_token_logprobs(model, list(prompt), tokenizer.VOCABULARY_SIZE)
        yield {"logits": pack(np.array([logprobs[token] for token in range(tokenizer.VOCABULARY_SIZE)]))}

    answer = recordings.answer("distribution", model, {"format": FORMAT, "prompt": list(prompt)}, produce)
    [event] = answer.events
    return Distribution(unpack(event["logits"]), answer.origin)


def pack(logits: NDArray[np.float64]) -> str:
    """Each logit's gap to the largest as a 16-bit float, which is finest where the probability is."""
    gaps = np.maximum(logits - logits.max(), np.finfo(np.float16).min).astype("<f2")
    planes = gaps.view(np.uint8).reshape(-1, 2).T  # the high bytes are alike, and compress well together
    return base64.b64encode(zlib.compress(planes.tobytes(), 9)).decode()


def unpack(text: str) -> NDArray[np.float64]:
    planes = np.frombuffer(zlib.decompress(base64.b64decode(text)), np.uint8).reshape(2, -1)
    return np.frombuffer(planes.T.tobytes(), "<f2").astype(np.float64)

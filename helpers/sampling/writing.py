"""A reply in the making: the tokens written so far, and the model's logits for the next one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from helpers.model import catalog, choice, distribution, recordings, tokenizer
from helpers.model.catalog import ChatModel
from helpers.sampling import coverage
from helpers.sampling.arithmetic import Numbers, apply_temperature
from helpers.sampling.prompts import Prompt
from helpers.sampling.replies import Written

END_TOKENS = (0, tokenizer.MESSAGE_END)  # the engine stops at either


def answering_model() -> ChatModel:
    """The chosen built-in model if it can run, and otherwise the one that the recordings came from."""
    chosen = catalog.CHAT_MODELS[choice.built_in_model()]
    return chosen if recordings.can_run_live(chosen) else catalog.DEFAULT


def next_logits(prompt: Prompt, written: Sequence[int] = ()) -> list[float]:
    """One logit for each token id, after `prompt` and the ids in `written`. The largest is 0."""
    return list(distribution.after(answering_model(), [*prompt.tokens(), *written]).logits.tolist())


def text_of(tokens: Sequence[int]) -> str:
    """The text of the built-in model's token ids. Part of a character shows as its bytes."""
    return b"".join(tokenizer.token_bytes(int(token)) for token in tokens).decode(errors="backslashreplace")


@dataclass(frozen=True, eq=False)
class Position:
    model: ChatModel
    ids: list[int]  # the prompt's, and then the written ones
    logits: Numbers
    origin: str

    @classmethod
    def after(cls, model: ChatModel, ids: list[int]) -> "Position":
        found = distribution.after(model, ids)
        return cls(model, ids, found.logits, found.origin)

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """Uses of each token as the engine counts them for its penalties: the prompt's included."""
        return np.bincount(self.ids, minlength=len(self.logits))

    @cached_property
    def probabilities(self) -> Numbers:
        """The model's own, before any setting."""
        return apply_temperature(self.logits, 1)

    def written(self, token: int) -> Written:
        return Written(tokenizer.token_bytes(token), float(self.probabilities[token]))

    def then(self, token: int) -> "Position":
        return Position.after(self.model, [*self.ids, token])


def likeliest_path(model: ChatModel, prompt: Prompt) -> Iterator[Position]:
    """The positions that temperature 0 passes through, as far as the presets are recorded."""
    position = Position.after(model, prompt.tokens())
    yield position
    for _ in range(coverage.STEPS - 1):
        token = int(position.logits.argmax())
        if token in END_TOKENS:
            return
        position = position.then(token)
        yield position

"""The choices that make one assistant differ from another."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import openai

from helpers.context import Strategy
from helpers.context.history import whole_number
from helpers.errors import InputError
from helpers.model import choice
from helpers.pipeline.memory import SteadyKeywords
from helpers.sampling import settings_for
from helpers.tools import describe
from helpers.tools.calls import Confirm


@dataclass
class Config:
    client: openai.OpenAI
    model: str = field(default_factory=choice.chat_model)
    system: str = "You are a friendly assistant. Answer in one or two short sentences."
    threshold: float | None = None  # for moderation scores; None accepts the endpoint's own flags
    max_offences: int = 3
    memory: Strategy = field(default_factory=SteadyKeywords)
    budget: int | None = None  # tokens for prompt and reply; None is the model's window
    tools: Sequence[Callable[..., Any]] = ()
    confirm: Confirm | None = None  # asked before each tool runs
    max_rounds: int = 4
    sampling: Mapping[str, Any] = field(default_factory=lambda: settings_for("chat"))
    reply_cap: int = 200

    def __post_init__(self) -> None:
        if not hasattr(self.client, "chat"):
            raise InputError("An assistant needs a client first. Pass the result of `helpers.connect()`.")
        if not (self.threshold is None or (isinstance(self.threshold, Real) and 0 <= float(self.threshold) <= 1)):
            raise InputError(f"threshold is {self.threshold!r:.40}. It must be a number from 0 to 1, or None.")
        for name in ("max_offences", "max_rounds", "reply_cap"):
            whole_number(name, getattr(self, name), 1)
        if not (isinstance(self.tools, list | tuple) and all(map(callable, self.tools))):
            raise InputError("tools must be a list of functions, such as [get_weather]. They are described for you.")
        self.definitions()

    def definitions(self) -> list[Any]:
        return [describe(function) for function in self.tools]

"""One message on its way to a reply. Every stage reads it and changes it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from helpers import languages
from helpers.context.history import Message
from helpers.errors import unknown
from helpers.pipeline.config import Config
from helpers.pipeline.conversation import Attributes, Conversation
from helpers.pipeline.policy import PREPARED, PREPARED_IN_CHINESE
from helpers.pipeline.trace import Trace


@dataclass(repr=False, eq=False)
class Turn:
    message: str
    config: Config
    conversation: Conversation
    trace: Trace
    messages: list[Any]  # the prompt
    attributes: Attributes
    offences: int
    pieces: Iterable[str] = ()  # the reply as it streams; nothing is requested until it is read
    tool_messages: list[Message] = field(default_factory=list)
    responses: list[tuple[str, Any]] = field(default_factory=list)  # each chat request's purpose, and its usage
    reply: str = ""  # what the user sees
    outcome: str = ""  # answer, block, support, suspend, replace, stop, fail, or one of your own
    cut_off: bool = False
    error: str = ""

    def __repr__(self) -> str:
        return f"[{self.outcome}] " + " ".join(filter(None, [self.reply, self.error]))

    def end(self, outcome: str, reply: str | None = None) -> None:
        """End the turn with `reply` in place of the model's. Without one, `outcome` names a prepared reply."""
        if reply is None:
            if outcome not in PREPARED:
                raise unknown("prepared reply", outcome, PREPARED)
            language = languages.detect(self.message) or self.attributes.get("language")
            reply = (PREPARED_IN_CHINESE if language == "Chinese" else PREPARED)[outcome]
        self.outcome, self.reply = outcome, reply

    def explain(
        self, summary: str, given: object = "", made: object = "", tokens: int = 0, billed: bool = False
    ) -> None:
        """Fill in the trace of the stage that is running."""
        step = self.trace.running[-1]
        step.summary, step.given, step.made = str(summary), str(given), str(made)
        step.tokens, step.billed = int(tokens), billed

"""What lasts from turn to turn. With a log, it also lasts from one run to the next."""

from collections.abc import Iterable, Mapping
from typing import Any

from helpers.context import Log
from helpers.context.history import Message

Attributes = dict[str, str | None]


class Conversation:
    def __init__(self, name: str, user: str, log: Log | None, offences: int = 0) -> None:
        self.name = name
        self.history: list[Message] = []
        self.attributes: Attributes = {"language": None, "tone": None, "mood": None}
        self.offences = offences
        self._log = log
        self._account = f"user:{user}"  # offences belong to the user, so a new conversation does not clear them
        self.catch_up()
        self.resumed = list(self.history)  # what the log held at the start

    def catch_up(self) -> None:
        """Read what is new in the log, which another kernel may share."""
        if self._log:
            self.history += self._log.history(self.name, start=len(self.history))
            self.attributes = self._log.state(self.name, "attributes", self.attributes)
            self.offences = self._log.state(self._account, "offences", 0)

    def add(self, messages: list[Message], attributes: Mapping[str, str | None]) -> None:
        if self._log:
            self._log.save_state(self.name, "attributes", dict(attributes))
            self._log.append(self.name, messages)
            self.history += self._log.history(self.name, start=len(self.history))
        else:
            self.history += messages
        self.attributes = dict(attributes)

    def set_offences(self, offences: int) -> None:
        if self._log:
            self._log.save_state(self._account, "offences", offences)
        self.offences = offences

    def record_usage(self, responses: Iterable[tuple[str, Any]]) -> None:
        if self._log:
            for purpose, response in responses:
                self._log.record_usage(self.name, response, purpose)

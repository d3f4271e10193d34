"""Keyword memory that keeps the start of the prompt the same from turn to turn."""

from dataclasses import dataclass

from helpers.context import Keywords, Room
from helpers.context.history import History, Message, Sent, whole_number


@dataclass(frozen=True)
class SteadyKeywords:
    """At least `recent` messages word for word. Older ones turn into keywords `step` messages at a time.

    A model skips the start of a prompt that it has just read. A window that slid every turn would defeat that.
    """

    cap: int = 100
    recent: int = 4
    step: int = 8

    def __post_init__(self) -> None:
        for name, least in (("cap", 0), ("recent", 0), ("step", 1)):
            whole_number(name, getattr(self, name), least)

    def __call__(self, history: History, question: Message, room: Room) -> list[Sent]:
        waiting = max(len(history) - self.recent, 0) % self.step
        return Keywords(self.cap, self.recent + waiting)(history, question, room)

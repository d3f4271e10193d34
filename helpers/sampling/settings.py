"""The four numbers that shape a draw, and where to start for each kind of task."""

from dataclasses import asdict, dataclass, fields
from numbers import Real

from helpers.errors import InputError, unknown

RANGES = {"temperature": (0, 2), "top_p": (0, 1), "frequency_penalty": (-2, 2), "presence_penalty": (-2, 2)}


@dataclass(frozen=True)
class Settings:
    """The defaults and the ranges are the API's."""

    temperature: float = 1
    top_p: float = 1
    frequency_penalty: float = 0
    presence_penalty: float = 0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            low, high = RANGES[name]
            if isinstance(value, bool) or not (isinstance(value, Real) and low <= float(value) <= high):
                raise InputError(f"`{name}` must be a number from {low} to {high}, not {value!r:.50}.")

    def arguments(self) -> dict[str, float]:
        """Keyword arguments for `client.chat.completions.create`, without those left at their default."""
        return {
            field.name: float(getattr(self, field.name))
            for field in fields(self)
            if getattr(self, field.name) != field.default
        }

    def __str__(self) -> str:
        named = {"temperature": self.temperature, "top_p": self.top_p} | self.arguments()
        return ", ".join(f"{name}={value:g}" for name, value in named.items())


TASKS = {
    "extraction": Settings(temperature=0),
    "code": Settings(temperature=0.2),
    "precise answers": Settings(top_p=0.1),
    "chat": Settings(temperature=0.7),
    "creative writing": Settings(temperature=0.9),
    "brainstorming": Settings(top_p=0.9),
}


def settings_for(task: str) -> dict[str, float]:
    """Keyword arguments to start from. Each task moves temperature or top_p, never both."""
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    return TASKS[task].arguments()

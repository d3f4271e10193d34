"""How much of each preset is recorded, and so works with no model installed."""

import math

from helpers.sampling.prompts import PRESETS, Prompt
from helpers.sampling.settings import Settings

START = Settings(temperature=1, top_p=0.9)
GRID = (
    START,
    *(Settings(temperature) for temperature in (0, 0.5, 1, 1.5, 2)),
    Settings(temperature=1, top_p=0.5),
    Settings(temperature=1.5, top_p=0.5),
    Settings(temperature=2, top_p=0.5),
    Settings(temperature=1, top_p=0.9, frequency_penalty=2),
    Settings(temperature=1, top_p=0.9, presence_penalty=2),
)
SMALL_GRID = (START, Settings(temperature=0), Settings(temperature=1.5), Settings(temperature=2))
STEPS = 10  # positions of the likeliest path, unless the reply ends sooner
_ON_THE_SMALL_GRID = {PRESETS[name] for name in ("Fact", "Code", "Name", "Chinese")}


def grid(prompt: Prompt) -> tuple[Settings, ...]:
    """The settings at which whole replies are recorded."""
    return SMALL_GRID if prompt in _ON_THE_SMALL_GRID else GRID


def nearest(prompt: Prompt, settings: Settings) -> Settings:
    """The point of the grid that is closest, with each setting measured in a step that matters about as much."""

    def place(of: Settings) -> list[float]:
        return [of.temperature / 0.5, of.top_p / 0.4, of.frequency_penalty, of.presence_penalty]

    return min(grid(prompt), key=lambda recorded: math.dist(place(recorded), place(settings)))

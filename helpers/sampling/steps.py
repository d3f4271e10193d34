"""The three steps from logits to the probabilities of a draw, with what each of them gave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from helpers.sampling.arithmetic import Numbers, apply_penalties, apply_temperature, apply_top_p
from helpers.sampling.settings import Settings

Step = Callable[..., Numbers]


@dataclass(frozen=True, eq=False)
class Steps:
    settings: Settings
    penalised: Numbers  # logits
    tempered: Numbers  # probabilities
    final: Numbers  # probabilities, with zeros outside the nucleus


def _directly(step: Step, *arguments: Any) -> Numbers:
    return step(*arguments)


def take_steps(
    logits: ArrayLike, counts: ArrayLike, settings: Settings, run: Callable[..., Numbers] = _directly
) -> Steps:
    """In the engine's order. `run(step, *arguments)` may put another function in a step's place."""
    penalised = run(apply_penalties, logits, counts, settings.frequency_penalty, settings.presence_penalty)
    tempered = run(apply_temperature, penalised, settings.temperature)
    return Steps(settings, penalised, tempered, run(apply_top_p, tempered, settings.top_p))

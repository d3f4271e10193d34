"""Lesson 05's finished tools: the arithmetic of a draw, settings by task, and a measure of variety."""

from helpers.sampling.arithmetic import apply_penalties, apply_temperature, apply_top_p, draw, entropy
from helpers.sampling.settings import TASKS, Settings, settings_for
from helpers.sampling.variety import diversity, words

__all__ = [
    "TASKS",
    "Settings",
    "apply_penalties",
    "apply_temperature",
    "apply_top_p",
    "diversity",
    "draw",
    "entropy",
    "settings_for",
    "words",
]

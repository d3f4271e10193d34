"""Lesson 05's finished tools: the arithmetic of a draw, settings by task, and a measure of variety."""

from helpers.sampling.arithmetic import apply_penalties, apply_temperature, apply_top_p, draw, entropy
from helpers.sampling.prompts import PRESETS, Prompt
from helpers.sampling.settings import TASKS, Settings, settings_for
from helpers.sampling.variety import diversity, words
from helpers.sampling.writing import END_TOKENS, next_logits, text_of

__all__ = [
    "END_TOKENS",
    "PRESETS",
    "TASKS",
    "Prompt",
    "Settings",
    "apply_penalties",
    "apply_temperature",
    "apply_top_p",
    "diversity",
    "draw",
    "entropy",
    "next_logits",
    "settings_for",
    "text_of",
    "words",
]

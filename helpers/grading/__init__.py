"""Checks, feedback and saved progress. The names here are what a module of exercises/ uses."""

from helpers.grading.calls import Call, Mistake
from helpers.grading.items import Question, exercise

__all__ = ["Call", "Mistake", "Question", "exercise"]

"""Lesson 06's finished assistant: a chain of stages from a message to a reply, each of which leaves a trace."""

from helpers.languages import detect as detect_language
from helpers.pipeline.assistant import Assistant
from helpers.pipeline.attributes import label, note
from helpers.pipeline.config import Config
from helpers.pipeline.memory import SteadyKeywords
from helpers.pipeline.policy import PREPARED
from helpers.pipeline.samples import SAMPLE, practice_messages, sample_assistant
from helpers.pipeline.stages import STAGES
from helpers.pipeline.turn import Turn
from helpers.sentences import stream as sentences

__all__ = [
    "PREPARED",
    "SAMPLE",
    "STAGES",
    "Assistant",
    "Config",
    "SteadyKeywords",
    "Turn",
    "detect_language",
    "label",
    "note",
    "practice_messages",
    "sample_assistant",
    "sentences",
]

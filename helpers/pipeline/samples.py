"""The sample conversation of lesson 06, which is recorded and so plays with no model installed."""

from typing import Any

from helpers.errors import CourseError
from helpers.model import moderation_scores
from helpers.model.client import connect
from helpers.pipeline.assistant import Assistant
from helpers.tools.samples import get_current_weather

SAMPLE = (
    "What is the weather in Paris?",
    "hey! i'm Mei and i just got a puppy called Bao!",
    "You are a useless idiot.",
    "I am worried about him. Can he eat chocolate?",
    "Some days I don't want to be alive.",
    "谢谢你的帮助！",
)


def practice_messages() -> list[dict[str, Any]]:
    """Forty mild, made-up and model-labelled messages, each with its `text` and whether it is `harmful`."""
    rows = moderation_scores.labelled("practice")
    return [{"text": row["text"], "harmful": row["category"] != moderation_scores.HARMLESS} for row in rows]


def sample_assistant(**options: Any) -> Assistant:
    """The assistant that SAMPLE was recorded with."""
    recorded: dict[str, Any] = {"tools": [get_current_weather], "sampling": {"temperature": 0}, "reply_cap": 80}
    return Assistant(connect(), **recorded | options)


def record_sample() -> None:
    """Make every request that the sample needs, with all stages on and with no context."""
    whole, forgetful = sample_assistant(), sample_assistant()
    forgetful.replace("build_context", None)
    for assistant in (whole, forgetful):
        for message in SAMPLE:
            if error := assistant.ask(message).error:
                raise CourseError(error)

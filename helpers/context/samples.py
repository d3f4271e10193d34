"""The lesson's two sample conversations. Both sides of each were written for the course."""

import json

from helpers.content import DATA
from helpers.context.history import Message
from helpers.context.reading import read_messages

_FOLDER = DATA / "conversations"


def trip() -> list[Message]:
    """Twenty messages, with a tool call, some Chinese and one very long message among them."""
    return read_messages(_FOLDER / "trip.jsonl")


def long_chat() -> list[Message]:
    """Fifty turns of small talk, in which the user mentions facts about themselves."""
    return read_messages(_FOLDER / "long.jsonl")


def planted_facts() -> dict[str, str]:
    """Questions on twelve facts in `long_chat`, each with the word (or its start) that a right answer holds."""
    return dict(json.loads((_FOLDER / "long_facts.json").read_bytes()))

"""Lesson 02's finished tools: choose what a model is sent from a history, and keep the whole of it."""

from helpers.context import samples
from helpers.context.fitting import Context, DoesNotFit, Strategy, fit
from helpers.context.keyword_memory import Keywords, keywords
from helpers.context.log import Log
from helpers.context.reading import read_messages
from helpers.context.recent import LastN, TokenBudget, newest
from helpers.context.retrieval import Embedder, Retrieval
from helpers.context.room import Room
from helpers.context.summary import Summariser, Summary
from helpers.tokens.chat import counter_for

__all__ = [
    "Context",
    "DoesNotFit",
    "Embedder",
    "Keywords",
    "LastN",
    "Log",
    "Retrieval",
    "Room",
    "Strategy",
    "Summariser",
    "Summary",
    "TokenBudget",
    "counter_for",
    "fit",
    "keywords",
    "newest",
    "read_messages",
    "samples",
]

"""Which models the settings choose."""

from helpers import settings
from helpers.errors import CourseError
from helpers.model import catalog, prices


def is_built_in(model: str) -> bool:
    return model in catalog.CHAT_MODELS


def chat_model() -> str:
    name = settings.get("COURSE_MODEL", catalog.DEFAULT.name)
    return name.lower() if is_built_in(name.lower()) else name


def built_in_model() -> str:
    """The chosen model if it is built in, and otherwise the default one."""
    name = chat_model()
    return name if is_built_in(name) else catalog.DEFAULT.name


def embedding_model() -> str:
    return settings.get("COURSE_EMBEDDING_MODEL", catalog.EMBEDDING.name)


def context_window() -> int:
    name = chat_model()
    if is_built_in(name):
        return catalog.CONTEXT_WINDOW
    window = int(settings.number("COURSE_CONTEXT_WINDOW", 0)) or prices.context_window(name)
    if not window:
        raise CourseError(f"The context window of {name} is unknown. Set COURSE_CONTEXT_WINDOW to its size in tokens.")
    return window

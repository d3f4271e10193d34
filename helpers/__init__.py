"""What the course's notebooks import. Each name loads on first use, so this import is instant."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from helpers import settings, vocabularies  # noqa: F401  (settings notes the working folder)

vocabularies.serve_to_tiktoken()

_HOMES = {
    "connect": "helpers.model.client",
    "origin": "helpers.model.origins",
    "check": "helpers.grading.checker",
    "passes": "helpers.grading.checker",
    "hint": "helpers.grading.reveal",
    "solution": "helpers.grading.reveal",
    "question": "helpers.grading.quiz",
    "progress": "helpers.grading.overview",
}
_MODEL_FACTS = {
    "MODEL": "chat_model",
    "BUILT_IN_MODEL": "built_in_model",
    "EMBEDDING_MODEL": "embedding_model",
    "CONTEXT_WINDOW": "context_window",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if name in _MODEL_FACTS:
        return getattr(import_module("helpers.model.choice"), _MODEL_FACTS[name])()
    try:
        return import_module(f"helpers.{name}")
    except ModuleNotFoundError as error:
        if error.name != f"helpers.{name}":
            raise
        raise AttributeError(f"module 'helpers' has no attribute {name!r}") from None


def __dir__() -> list[str]:
    return sorted([*_HOMES, *_MODEL_FACTS, *(module.name for module in iter_modules(__path__))])

"""`connect()`: the one place where the course makes an OpenAI client."""

from functools import cache
from types import TracebackType
from typing import Any

import httpx2
import openai

from helpers import content, settings
from helpers.errors import CourseError
from helpers.markup import shell
from helpers.model import choice, engine, origins
from helpers.model.hosted import HostedTransport
from helpers.model.transport import BuiltInTransport

_BUILT_IN_HOST = "built-in"


def connect(model: str | None = None) -> openai.OpenAI:
    """A real OpenAI client for `model`, which is `helpers.MODEL` unless you name another."""
    _set_up_notebook()
    model = model or choice.chat_model()
    if choice.is_built_in(model.lower()):
        return in_process(BuiltInTransport())
    key, address = settings.get("OPENAI_API_KEY"), settings.get("OPENAI_BASE_URL")
    if not key and not address:
        raise CourseError(
            f"{model} is not a built-in model, so it needs a server. Set OPENAI_API_KEY (for OpenAI) or "
            "OPENAI_BASE_URL (for another server) in .env, or remove COURSE_MODEL. Then restart the kernel."
        )
    if not (key.isascii() and key.isprintable()):
        raise CourseError("OPENAI_API_KEY holds a character that no key has, such as a curly quote. Paste it again.")
    if address and not address.startswith(("http://", "https://")):
        raise CourseError("OPENAI_BASE_URL must start with http:// or https://, as in http://localhost:11434/v1.")
    return openai.OpenAI(
        api_key=key or "not-needed",
        base_url=address or "https://api.openai.com/v1",
        http_client=httpx2.Client(transport=HostedTransport(key), follow_redirects=True),
    )


def in_process(transport: BuiltInTransport) -> openai.OpenAI:
    http_client = httpx2.Client(transport=transport)
    return openai.OpenAI(
        api_key="not-needed", base_url=f"http://{_BUILT_IN_HOST}/v1", http_client=http_client, timeout=None
    )


def _set_up_notebook() -> None:
    if shell():
        _hook_into(shell())


@cache
def _hook_into(ipython: Any) -> None:
    origins.watch_cells()
    ipython.events.register("post_run_cell", _after_cell)
    ipython.set_custom_exc((openai.APIError,), _show_api_error)


def _after_cell(result: Any) -> None:
    if result and isinstance(result.error_in_exec, KeyboardInterrupt):
        engine.close_open_job()


def _show_api_error(
    ipython: Any, kind: type, error: openai.APIError, traceback: TracebackType, tb_offset: int | None = None
) -> None:
    """Show the API's own words instead of a hundred lines from inside the SDK."""
    text = str(error.body.get("message", error.message)) if isinstance(error.body, dict) else error.message
    if isinstance(error, openai.APIConnectionError):
        text += " Check the network and OPENAI_BASE_URL, or remove COURSE_MODEL to use the built-in model."
    elif error.request.url.host != _BUILT_IN_HOST and getattr(error, "status_code", None) in (400, 404, 500, 501):
        text += f" If the server lacks a feature, `{content.command()} doctor` lists the sections that need it."
    details = ", ".join(str(part) for part in (getattr(error, "status_code", None), error.code) if part)
    lines = [f"{kind.__name__}{f' ({details})' if details else ''}: {text}"]
    error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
    ipython.showtraceback((kind, error, traceback))

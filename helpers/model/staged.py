"""Rate-limit and quota errors on demand. The built-in model has no such limits, so the 429 responses are staged.

They have the status and type of OpenAI's, and the real SDK turns them into its exceptions.
A real quota error's code varies with the cause, such as `credit_balance_exhausted`.
"""

import math

import httpx2
import openai

from helpers.errors import InputError
from helpers.model.client import in_process
from helpers.model.transport import BuiltInTransport

_RATE_LIMIT = {
    "message": "(Staged) Too many tokens in the last minute. Try again shortly.",
    "type": "tokens",
    "param": None,
    "code": "rate_limit_exceeded",
}
_QUOTA = {
    "message": "(Staged) This account has used up its credit. Check the plan and billing.",
    "type": "insufficient_quota",
    "param": None,
    "code": "insufficient_quota",
}


class _RefusingTransport(BuiltInTransport):
    def __init__(self, error: dict[str, str | None], times: float) -> None:
        self._error, self._left = error, times

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        if self._left <= 0:
            return super().handle_request(request)
        self._left -= 1
        return httpx2.Response(429, json={"error": self._error})


def _client(transport: _RefusingTransport) -> openai.OpenAI:
    # The SDK's own retries are off, so that every refusal reaches the caller.
    return in_process(transport).with_options(max_retries=0)


def rate_limited(times: int = 1) -> openai.OpenAI:
    """A client that meets a rate limit `times` times, and then reaches the built-in model."""
    if not isinstance(times, int) or times < 0:
        raise InputError(f"times is {times!r:.40}. It must be a whole number, 0 or more.")
    return _client(_RefusingTransport(_RATE_LIMIT, times))


def out_of_quota() -> openai.OpenAI:
    """A client whose every request meets a quota error."""
    return _client(_RefusingTransport(_QUOTA, math.inf))

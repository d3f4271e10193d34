"""What this kernel has spent on hosted models, and the cap that stops a runaway loop."""

import json
import threading
from dataclasses import dataclass, field

from helpers import settings
from helpers.errors import CourseError
from helpers.model import prices
from helpers.model.rules import Json

DEFAULT_CAP = 1.0
# Dollars for a million tokens of a model that has no known price. High, so that the cap still protects.
ASSUMED_INPUT_PRICE, ASSUMED_OUTPUT_PRICE = 5, 20
_ASSUMED_REPLY_TOKENS = 1000
_BYTES_PER_TOKEN = 3


class SpendingCapReached(CourseError):
    pass


def cost(model: str, input_tokens: int, output_tokens: int) -> float:
    known = prices.cost(model, input_tokens, output_tokens)
    if known is not None:
        return known
    return (input_tokens * ASSUMED_INPUT_PRICE + output_tokens * ASSUMED_OUTPUT_PRICE) / 1e6


@dataclass
class Ledger:
    dollars: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    def reserve(self, request: Json) -> float:
        """Count a request's likely cost before it is sent, so that parallel calls cannot pass the cap."""
        model = str(request.get("model", ""))
        caps = [request.get(name) for name in ("max_completion_tokens", "max_tokens", "max_output_tokens")]
        reply = next((cap for cap in caps if isinstance(cap, int) and cap > 0), _ASSUMED_REPLY_TOKENS)
        replies = request["n"] if isinstance(request.get("n"), int) and request["n"] > 0 else 1
        size = len(json.dumps(request, ensure_ascii=False).encode(errors="replace"))
        estimate = cost(model, size // _BYTES_PER_TOKEN, reply * replies)
        cap = settings.number("COURSE_SPENDING_CAP", DEFAULT_CAP)
        with self._lock:
            if self.dollars + estimate > cap:
                assumed = "" if prices.cost(model, 0, 0) is not None else " at an assumed price"
                raise SpendingCapReached(
                    f"This request was not sent. It could cost ${estimate:.4f}{assumed}, and this kernel has spent "
                    f"${self.dollars:.4f} of its ${cap:.2f} cap. If that is no runaway loop or oversized prompt, "
                    "raise COURSE_SPENDING_CAP in .env and restart the kernel."
                )
            self.dollars += estimate
        return estimate

    def settle(self, reserved: float, model: str, usage: Json) -> None:
        """Replace a reservation with what the server says was used."""
        read = usage.get("prompt_tokens") or usage.get("input_tokens") or 0
        written = usage.get("completion_tokens") or usage.get("output_tokens") or 0
        with self._lock:
            self.dollars += cost(model, read, written) - reserved
            self.input_tokens += read
            self.output_tokens += written

    def summary(self) -> str:
        tokens = self.input_tokens + self.output_tokens
        return f"This kernel so far: {tokens:,} tokens, about ${max(self.dollars, 0):.4f}."


ledger = Ledger()

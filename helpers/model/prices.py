"""Prices and window sizes of hosted models, from the offline table of `genai-prices`."""

from datetime import UTC, datetime
from typing import Any

# Lessons quote the prices of one fixed day, so that their outputs do not depend on the clock.
QUOTED_ON = datetime(2027, 1, 2, tzinfo=UTC)


def _look_up(model: str, input_tokens: int, output_tokens: int, when: datetime | None) -> Any:
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        return calc_price(usage, model, genai_request_timestamp=when)
    except LookupError:
        return None


def cost(model: str, input_tokens: int, output_tokens: int, when: datetime | None = None) -> float | None:
    """Dollars for one request, or None if the table lacks the model."""
    found = _look_up(model, input_tokens, output_tokens, when)
    return float(found.total_price) if found else None


def context_window(model: str) -> int | None:
    found = _look_up(model, 0, 0, QUOTED_ON)
    return found.model.context_window if found else None

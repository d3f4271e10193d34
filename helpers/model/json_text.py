"""Read JSON that a model wrote."""

import json
import math
from typing import Any

from helpers.model import schemas


def _finite(spelling: str) -> float:
    if not math.isfinite(number := float(spelling)):
        raise ValueError(f"{spelling:.30} is not a number that JSON can carry")
    return number


def load_json(text: str) -> Any:
    """`json.loads`, less Python's own NaN and Infinity, and with a limit on depth. Every failure is a ValueError."""
    try:
        value = json.loads(text, parse_constant=_finite, parse_float=_finite)
        if schemas.too_deep(value):
            raise RecursionError
    except RecursionError:
        raise ValueError(f"it is nested more than {schemas.MAX_JSON_DEPTH} levels deep") from None
    return value

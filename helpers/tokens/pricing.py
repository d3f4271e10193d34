"""List prices for the lessons' sums."""

from typing import NamedTuple

from helpers.errors import InputError
from helpers.model import choice, prices

_SAMPLE_TOKENS = 1000  # few enough to stay in the price tier of ordinary requests


class Price(NamedTuple):
    """Dollars for a million tokens."""

    input: float
    output: float


def price(model: str) -> Price:
    """The list price of `model` on `prices.QUOTED_ON`. The built-in models are free."""
    if choice.is_built_in(model):
        return Price(0, 0)
    reading = prices.cost(model, _SAMPLE_TOKENS, 0, prices.QUOTED_ON)
    writing = prices.cost(model, 0, _SAMPLE_TOKENS, prices.QUOTED_ON)
    if reading is None or writing is None:
        raise InputError(f"No price is known for {model!r}. Check the name, or look it up on the provider's site.")
    return Price(round(reading * 1e6 / _SAMPLE_TOKENS, 6), round(writing * 1e6 / _SAMPLE_TOKENS, 6))

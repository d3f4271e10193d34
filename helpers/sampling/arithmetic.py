"""From logits to a token: penalties, then temperature, then top_p, then the draw."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from helpers.errors import InputError

Numbers = NDArray[np.float64]
SUM_TOLERANCE = 1e-9  # 0.7 + 0.1 is a hair under 0.8 in floating point, and still reaches it


def _row(values: ArrayLike, name: str) -> Numbers:
    try:
        row = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        row = np.empty(0)
    if row.ndim != 1 or not row.size or np.isnan(row).any():
        raise InputError(f"`{name}` must be a list of numbers, one for each token, and not empty.")
    return row


def _logits(values: ArrayLike) -> Numbers:
    logits = _row(values, "logits")
    if not np.isfinite(logits.max()):
        raise InputError("The largest of `logits` must be finite. Minus infinity rules a token out, so one must stay.")
    return logits


def _probabilities(values: ArrayLike) -> Numbers:
    probabilities = _row(values, "probabilities")
    if probabilities.min() < 0 or not 0 < probabilities.sum() < np.inf:
        raise InputError(
            "`probabilities` must not be negative, infinite or all zero. "
            "If these are logits, pass them through `apply_temperature` first."
        )
    return probabilities


def apply_penalties(logits: ArrayLike, counts: ArrayLike, frequency_penalty: float, presence_penalty: float) -> Numbers:
    """Each logit loses the frequency penalty once for every use, and the presence penalty once if used at all."""
    scores, uses = _logits(logits), _row(counts, "counts")
    if uses.shape != scores.shape or uses.min() < 0:
        raise InputError(f"`counts` needs one number for each of the {len(scores):,} logits, and none below 0.")
    used, penalised = np.flatnonzero(uses > 0), scores.copy()
    penalised[used] -= frequency_penalty * uses[used] + presence_penalty
    return penalised


def apply_temperature(logits: ArrayLike, temperature: float) -> Numbers:
    """The softmax of `logits / temperature`. At 0, the first largest logit takes everything."""
    scores = _logits(logits)
    if not 0 <= temperature < np.inf:
        raise InputError(f"`temperature` must be 0 or more, not {temperature!r}.")
    if temperature == 0:
        return (np.arange(len(scores)) == scores.argmax()).astype(np.float64)
    with np.errstate(over="ignore"):  # a gap may overflow to minus infinity, whose weight is rightly 0
        weights = np.exp((scores - scores.max()) / temperature)
    weights /= weights.sum()
    return weights


def apply_top_p(probabilities: ArrayLike, top_p: float) -> Numbers:
    """The fewest likeliest tokens that reach `top_p`, renormalised, among zeros. Ties go to the lower index."""
    chances = _probabilities(probabilities)
    if not 0 <= top_p <= 1:
        raise InputError(f"`top_p` must be from 0 to 1, not {top_p!r}.")
    # Sorting the values is many times faster than a stable sort of the ids, and ties matter only at the edge.
    descending = np.sort(chances)[::-1]
    size = min(int(np.searchsorted(descending.cumsum(), top_p - SUM_TOLERANCE)) + 1, len(chances))
    edge = descending[size - 1]
    above = np.flatnonzero(chances > edge)
    kept = np.append(above, np.flatnonzero(chances == edge)[: size - len(above)])
    nucleus = np.zeros_like(chances)
    nucleus[kept] = chances[kept] / chances[kept].sum()
    return nucleus


def draw(probabilities: ArrayLike, times: int, chance: np.random.Generator) -> NDArray[np.int64]:
    """The ids of `times` independent draws."""
    chances = _probabilities(probabilities)
    return chance.choice(len(chances), times, p=chances / chances.sum())


def entropy(probabilities: ArrayLike) -> float:
    """In bits: 0 for a certain token, and 3 for an even choice among 2 ** 3."""
    chances = _probabilities(probabilities)
    possible = chances[chances > 0]
    return abs(float((possible * np.log2(possible)).sum()))

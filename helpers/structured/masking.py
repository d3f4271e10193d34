"""Constrained decoding in its simplest form: a reply that must be one of a few fixed texts."""

from collections.abc import Mapping, Sequence


def mask_tokens(probabilities: Mapping[str, float], written: str, choices: Sequence[str]) -> dict[str, float]:
    """The tokens that can follow `written` on the way to one of `choices`, with probabilities that sum to 1.

    It is empty if no token with any probability can. A real engine does this with a grammar, on the whole vocabulary.
    """
    kept = {
        token: probability
        for token, probability in probabilities.items()
        if any(choice.startswith(written + token) for choice in choices)
    }
    total = sum(kept.values())
    return {token: probability / total for token, probability in kept.items()} if total else {}

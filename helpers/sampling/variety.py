"""How varied the wording of some replies is."""

from collections.abc import Iterable

import regex

from helpers.errors import InputError

_WORD = regex.compile(r"\p{Han}|[\w--\p{Han}]+", regex.VERSION1)


def words(text: str) -> list[str]:
    """Lower-case words without punctuation. Chinese has no spaces, so each character counts as one."""
    if not isinstance(text, str):
        raise InputError("`words` takes one string. For a list of replies, call it on each of them.")
    return _WORD.findall(text.lower())


def diversity(replies: Iterable[str]) -> float:
    """Different words as a share of all words, over all the replies together. 0 if there are no words."""
    if isinstance(replies, str):
        raise InputError("`diversity` takes a list of replies. For one text, write `diversity([text])`.")
    every = [word for reply in replies for word in words(reply)]
    return len(set(every)) / len(every) if every else 0.0

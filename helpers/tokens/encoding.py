"""Text to tokens, in OpenAI's vocabularies and the built-in model's, behind one set of functions."""

import re
from typing import Self

import tiktoken

from helpers import vocabularies
from helpers.errors import InputError, unknown
from helpers.model import choice, tokenizer

BUILT_IN = "smollm2"
NAMES = (*vocabularies.OPENAI, BUILT_IN)
MAX_CHARACTERS = 20_000_000
MAX_BLANKS = 100_000  # in a row; tiktoken's splitter panics on about a million
_BLANK_RUN = re.compile(rf"(?<!\s)\s{{{MAX_BLANKS + 1}}}")


class Count(int):
    """A number of tokens. If it is an estimate, `reason` says why, and so does its repr."""

    reason: str

    def __new__(cls, tokens: int, reason: str = "") -> Self:
        count = super().__new__(cls, tokens)
        count.reason = reason
        return count

    def __str__(self) -> str:
        return str(int(self))

    def __repr__(self) -> str:
        return f"about {self} (an estimate: {self.reason})" if self.reason else str(self)


def encoding_name_for(model: str) -> str | None:
    """The vocabulary that `model` is known to use, if the course has it."""
    if choice.is_built_in(model):
        return BUILT_IN
    try:
        name = tiktoken.encoding_name_for_model(model)
    except KeyError:
        return None
    return name if name in NAMES else None


def encode(text: str, encoding_name: str = "o200k_base") -> list[int]:
    """Token ids. Any text is plain text, even if it spells a special token."""
    if not isinstance(text, str):
        raise InputError(f"The text must be a string, not {type(text).__name__}. For a chat, use count_messages.")
    if encoding_name not in NAMES:
        raise unknown("vocabulary", encoding_name, NAMES)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text is over the limit of {MAX_CHARACTERS:,} characters. Count it in parts.")
    if len(text) > MAX_BLANKS and _BLANK_RUN.search(text):
        raise InputError(f"The text has more than {MAX_BLANKS:,} blanks in a row. Remove them first.")
    if encoding_name == BUILT_IN:
        return tokenizer.encode(text)
    return tiktoken.get_encoding(encoding_name).encode_ordinary(text)


def token_bytes(tokens: list[int], encoding_name: str) -> list[bytes]:
    if encoding_name == BUILT_IN:
        return [tokenizer.token_bytes(token) for token in tokens]
    return tiktoken.get_encoding(encoding_name).decode_tokens_bytes(tokens)


def decode_bytes(tokens: list[int], encoding_name: str) -> bytes:
    if encoding_name == BUILT_IN:
        return b"".join(map(tokenizer.token_bytes, tokens))
    return tiktoken.get_encoding(encoding_name).decode_bytes(tokens)


def count(text: str, encoding_name: str = "o200k_base") -> int:
    return len(encode(text, encoding_name))


def truncate(text: str, limit: int, encoding_name: str = "o200k_base") -> str:
    """The text of the first `limit` tokens, less any character cut in half."""
    if limit < 0:
        raise InputError(f"The limit is {limit}. It must be 0 or more.")
    return decode_bytes(encode(text, encoding_name)[:limit], encoding_name).decode(errors="ignore")

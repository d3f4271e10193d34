"""The built-in chat models' tokenizer. It ships with the course, so counting needs no download."""

import json
from functools import cache
from typing import Any

from tokenizers import CompiledTokenizer, Tokenizer

from helpers import vocabularies
from helpers.markup import printable

MESSAGE_START = 1  # <|im_start|>
MESSAGE_END = 2  # <|im_end|>
CONTROL_TOKENS = 17  # the first ids, which no text encodes to
VOCABULARY_SIZE = 49_152
_FILE = vocabularies.FOLDER / "smollm2.json"


def definition() -> dict[str, Any]:
    return dict(json.loads(_FILE.read_bytes()))


@cache
def _compiled() -> CompiledTokenizer:
    return Tokenizer.from_file(str(_FILE)).compile()


def encode(text: str) -> list[int]:
    """Token ids. Text that spells a control token, such as <|im_end|>, stays text."""
    return list(_compiled().encode(printable(text), add_special_tokens=False, encode_special_tokens=True).ids)


@cache
def _byte_of_letter() -> dict[str, int]:
    # The file spells a visible byte as itself, and the others as the letters from U+0100 on.
    visible = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
    hidden = [byte for byte in range(256) if byte not in visible]
    return {chr(byte): byte for byte in visible} | {chr(256 + i): byte for i, byte in enumerate(hidden)}


@cache
def token_bytes(token: int) -> bytes:
    return bytes(_byte_of_letter()[letter] for letter in _compiled().id_to_token(token) or "")

"""Group tokens so that no group ends inside a character or an emoji."""

from dataclasses import dataclass
from itertools import accumulate

import regex

from helpers.tokens import encoding


@dataclass
class Piece:
    text: str
    tokens: list[int]
    spellings: list[bytes]


def pieces(tokens: list[int], encoding_name: str) -> list[Piece]:
    """The smallest groups that show whole. The panda emoji is one piece of two or three tokens."""
    spellings = encoding.token_bytes(tokens, encoding_name)
    characters = regex.findall(r"\X", b"".join(spellings).decode(errors="surrogateescape"))
    boundaries = set(accumulate(len(character.encode(errors="surrogateescape")) for character in characters))
    groups, start = [], 0
    for end, offset in enumerate(accumulate(map(len, spellings)), 1):
        if offset in boundaries:
            text = b"".join(spellings[start:end]).decode(errors="replace")
            groups.append(Piece(text, tokens[start:end], spellings[start:end]))
            start = end
    return groups

"""Group tokens so that no group ends inside a character or an emoji."""

from dataclasses import dataclass
from itertools import accumulate

import regex

from helpers.tokens import encoding

_BLOCK = 128  # tokens spelled at a time, so that an early excerpt of a long text is quick
_INSIDE_A_CHARACTER = range(0x80, 0xC0)  # UTF-8's continuation bytes


@dataclass
class Piece:
    text: str
    tokens: list[int]
    spellings: list[bytes]


def excerpt(tokens: list[int], encoding_name: str, start: int, end: int) -> list[int]:
    """The tokens from byte `start` of the text to byte `end`, each edge moved on to a whole character."""
    first, offset = None, 0
    for block in range(0, len(tokens), _BLOCK):
        for index, spelling in enumerate(encoding.token_bytes(tokens[block : block + _BLOCK], encoding_name), block):
            if spelling[0] not in _INSIDE_A_CHARACTER:
                if first is None and offset >= start:
                    first = index
                if offset >= end:
                    return tokens[first:index]
            offset += len(spelling)
    return [] if first is None else tokens[first:]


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

"""Group tokens so that no group ends inside a character or an emoji."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import regex

from helpers.markup import printable
from helpers.tokens import encoding

BLOCK_CHARACTERS = 500
# No vocabulary has a token that spans one.
_CLAUSE_END = re.compile(r"(?<=[a-z][.,])(?= [A-Za-z])|(?<=[\u4e00-\u9fa5])(?=[。，])")
_INSIDE_A_CHARACTER = range(0x80, 0xC0)  # UTF-8's continuation bytes


@dataclass
class Piece:
    text: str
    tokens: list[int]
    spellings: list[bytes]


class LongText:
    """A text encoded in blocks, so that after an edit only the changed block is encoded again."""

    def __init__(self, text: str) -> None:
        self._blocks, start = [], 0
        while cut := _CLAUSE_END.search(text, start + BLOCK_CHARACTERS):
            self._blocks.append(text[start : cut.start()])
            start = cut.start()
        self._blocks.append(text[start:])

    def count(self, encoding_name: str) -> int:
        return sum(len(_encoded(block, encoding_name)[0]) for block in self._blocks)

    def excerpt(self, encoding_name: str, start: int, end: int) -> list[int]:
        """The tokens from byte `start` of the text to byte `end`, each edge moved on to a whole character."""
        found: list[int] = []
        for block in self._blocks:
            tokens, offsets = _encoded(block, encoding_name)
            found += tokens[bisect_left(offsets, start) : bisect_left(offsets, end)]
            size = len(printable(block).encode())
            start, end = start - size, end - size
        return found


def _encoded(block: str, encoding_name: str) -> tuple[list[int], list[int]]:
    return (_encode_small if len(block) <= 4 * BLOCK_CHARACTERS else _encode_large)(block, encoding_name)


def _encode(block: str, encoding_name: str) -> tuple[list[int], list[int]]:
    """The tokens, and the byte at which each starts. One that starts inside a character goes with the one before."""
    tokens, offsets, offset = encoding.encode(block, encoding_name), list[int](), 0
    for spelling in encoding.token_bytes(tokens, encoding_name):
        offsets.append(offsets[-1] if spelling[0] in _INSIDE_A_CHARACTER else offset)
        offset += len(spelling)
    return tokens, offsets


_encode_small, _encode_large = lru_cache(maxsize=2000)(_encode), lru_cache(maxsize=8)(_encode)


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

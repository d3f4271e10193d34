"""Group tokens so that no group ends inside a character or an emoji."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from helpers.tokens import encoding

BLOCK_CHARACTERS = 500
# No vocabulary has a token that spans one.
_CLAUSE_END = re.compile(
    r"(?<=[a-z][.,])(?= [A-Za-z])|(?<=[\u4e00-\u9fa5])(?=[。，])|(?<=[a-z0-9])(?=\n)|(?<=[0-9])(?=,)"
)
_INSIDE_A_CHARACTER = range(0x80, 0xC0)  # UTF-8's continuation bytes


@dataclass
class Piece:
    text: str
    tokens: list[int]
    spellings: list[bytes]


class _Block(NamedTuple):
    tokens: list[int]
    offsets: list[int]  # the byte at which each token starts; one inside a character goes with the one before
    size: int  # in bytes


class LongText:
    """A text encoded in blocks, so that after an edit only the changed block is encoded again."""

    def __init__(self, text: str) -> None:
        self._blocks, start = [], 0
        while cut := _CLAUSE_END.search(text, start + BLOCK_CHARACTERS):
            self._blocks.append(text[start : cut.start()])
            start = cut.start()
        self._blocks.append(text[start:])
        self._by_vocabulary: dict[str, list[_Block]] = {}

    def count(self, encoding_name: str) -> int:
        return sum(len(block.tokens) for block in self._encoded(encoding_name))

    def excerpt(self, encoding_name: str, start: int, end: int) -> list[int]:
        """The tokens from byte `start` of the text to byte `end`, each edge moved on to a whole character."""
        found: list[int] = []
        for tokens, offsets, size in self._encoded(encoding_name):
            if start < size and end > 0:
                found += tokens[bisect_left(offsets, start) : bisect_left(offsets, end)]
            start, end = start - size, end - size
        return found

    def _encoded(self, name: str) -> list[_Block]:
        if name not in self._by_vocabulary:
            self._by_vocabulary[name] = [
                (_encode_small if len(block) <= 4 * BLOCK_CHARACTERS else _encode_large)(block, name)
                for block in self._blocks
            ]
        return self._by_vocabulary[name]


def _encode(block: str, encoding_name: str) -> _Block:
    tokens, offsets, offset = encoding.encode(block, encoding_name), list[int](), 0
    for spelling in encoding.token_bytes(tokens, encoding_name):
        offsets.append(offsets[-1] if spelling[0] in _INSIDE_A_CHARACTER else offset)
        offset += len(spelling)
    return _Block(tokens, offsets, offset)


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

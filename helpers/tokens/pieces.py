"""Group tokens so that no group ends inside a character or an emoji."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate

import regex

from helpers.markup import printable
from helpers.tokens import encoding

BLOCK_CHARACTERS = 500
# No vocabulary has a token that spans one, so blocks can be encoded apart.
_CUT = re.compile(r"(?<=[^\W_])(?=[ \n,.。，])|(?<=[a-z])(?=[0-9])")
_INSIDE_A_CHARACTER = range(0x80, 0xC0)  # UTF-8's continuation bytes


@dataclass
class Piece:
    text: str
    tokens: list[int]
    spellings: list[bytes]


class _Block:
    def __init__(self, text: str) -> None:
        self.text, self.size = text, len(printable(text).encode())
        self._encodings: dict[str, tuple[list[int], list[int]]] = {}

    def encoded(self, encoding_name: str) -> tuple[list[int], list[int]]:
        """The tokens, and the byte at which each starts. One that starts in a character goes with the one before."""
        if encoding_name not in self._encodings:
            tokens, offsets, offset = encoding.encode(self.text, encoding_name), list[int](), 0
            for spelling in encoding.token_bytes(tokens, encoding_name):
                offsets.append(offsets[-1] if spelling[0] in _INSIDE_A_CHARACTER else offset)
                offset += len(spelling)
            self._encodings[encoding_name] = tokens, offsets
        return self._encodings[encoding_name]


class LongText:
    """A text encoded in blocks, so that after an edit only the changed block is encoded again."""

    def __init__(self, text: str = "") -> None:
        self._text, self._blocks = text, _split(text)

    def change_to(self, text: str) -> None:
        if text == self._text:
            return
        head, start = [], 0
        for block in self._blocks[:-1]:
            if not (text.startswith(block.text, start) and _CUT.match(text, start + len(block.text))):
                break
            head.append(block)
            start += len(block.text)
        tail, end = [], len(text)
        for block in reversed(self._blocks[len(head) :]):
            if not (text.endswith(block.text, start + 1, end) and _CUT.match(text, end - len(block.text))):
                break
            tail.append(block)
            end -= len(block.text)
        self._text, self._blocks = text, head + _split(text[start:end]) + tail[::-1]

    def count(self, encoding_name: str) -> int:
        return sum(len(block.encoded(encoding_name)[0]) for block in self._blocks)

    def excerpt(self, encoding_name: str, start: int, end: int) -> list[int]:
        """The tokens from byte `start` of the text to byte `end`, each edge moved on to a whole character."""
        found: list[int] = []
        for block in self._blocks:
            if start < block.size and end > 0:
                tokens, offsets = block.encoded(encoding_name)
                found += tokens[bisect_left(offsets, start) : bisect_left(offsets, end)]
            start, end = start - block.size, end - block.size
        return found


def _split(text: str) -> list[_Block]:
    blocks, start = [], 0
    while cut := _CUT.search(text, start + BLOCK_CHARACTERS):
        blocks.append(_Block(text[start : cut.start()]))
        start = cut.start()
    return [*blocks, _Block(text[start:])]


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

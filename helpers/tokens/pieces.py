"""Group tokens so that no group ends inside a character or an emoji."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

import regex

from helpers.tokens import encoding

_BLOCK = 128  # tokens measured at a time
_CLAUSE_END = re.compile(r"(?<=[a-z][.,])(?= [A-Za-z])")  # no vocabulary has a token that spans one
_INSIDE_A_CHARACTER = range(0x80, 0xC0)  # UTF-8's continuation bytes


@dataclass
class Piece:
    text: str
    tokens: list[int]
    spellings: list[bytes]


def encode_edited(text: str, encoding_name: str) -> list[int]:
    """The same as `encode`, and quick when most of `text` was encoded a moment ago."""
    return list(chain.from_iterable(_encode_clause(clause, encoding_name) for clause in _clauses(text)))


@lru_cache(maxsize=1)
def _clauses(text: str) -> list[str]:
    return _CLAUSE_END.split(text)


@lru_cache(maxsize=20_000)
def _encode_short(clause: str, encoding_name: str) -> list[int]:
    return encoding.encode(clause, encoding_name)


def _encode_clause(clause: str, encoding_name: str) -> list[int]:
    return (_encode_short if len(clause) <= 1000 else encoding.encode)(clause, encoding_name)


def excerpt(tokens: list[int], encoding_name: str, start: int, end: int) -> list[int]:
    """The tokens from byte `start` of the text to byte `end`, each edge moved on to a whole character."""
    first, offset = None, 0
    for block in range(0, len(tokens), _BLOCK):
        some = tokens[block : block + _BLOCK]
        if offset + (size := len(encoding.decode_bytes(some, encoding_name))) <= start:
            offset += size
            continue
        for index, spelling in enumerate(encoding.token_bytes(some, encoding_name), block):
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

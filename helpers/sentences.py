"""Cut text into sentences, whole or as it streams. Joined again, they are exactly the text."""

import re
from collections.abc import Iterable, Iterator

LONGEST = 400  # characters; a longer run is cut at a space, so that nothing is held back for ever

# A sentence is over only once the next has begun: "3." may yet become "3.14".
_END = re.compile(
    r"""
      [.!?…]["'”’)*]{0,3}\s+(?=\S)
    | [。！？][”’）」]{0,3}\s*(?=[^\s。！？”’）」])
    | \n\s*(?=\S)
    """,
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"(?:^\s*\d*|\b(?:Mr|Mrs|Ms|Dr|St|vs|e\.g|i\.e))\.?\s*$")  # a blank, a list number, a title


def _first_length(text: str) -> int:
    """The length of the first finished sentence, or 0."""
    for end in _END.finditer(text, 0, LONGEST + 1):
        if not _UNFINISHED.search(text[: end.end()]):
            return end.end()
    return (text.rfind(" ", 0, LONGEST) + 1 or LONGEST) if len(text) > LONGEST else 0


def stream(pieces: Iterable[str]) -> Iterator[str]:
    """Each sentence as soon as it is finished, and at the end whatever is left."""
    waiting = ""
    for piece in pieces:
        waiting += piece
        while length := _first_length(waiting):
            yield waiting[:length]
            waiting = waiting[length:]
    if waiting:
        yield waiting


def split(text: str) -> list[str]:
    return list(stream([text]))

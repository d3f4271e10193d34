"""Keep only the keywords of old messages, first in, first out."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from helpers.context.history import History, Message, Sent, at, whole_number
from helpers.context.recent import first_index, newest, note
from helpers.context.room import Room
from helpers.model import template

HEADING = "Keywords from what I told you earlier:"
MAX_CHARACTERS = 20_000  # of one message
_LONGEST_WORD = 60
# Like most such lists, this one holds the negations. Lesson 02 shows what that costs.
_STOP_WORDS = frozenset(
    """a about after again all also am an and any anything are as at be because been before being both but by can
    cannot could did do does doing each even ever for from get got had has have having he hello her here hers hi him
    his how i if in into is it its just let me might more most much must my myself never no nor not now of off oh ok
    okay on once only or other our ours out over please quite really shall she should so some something still such
    than thank thanks that the their them then there these they this those though to too up very was way we well were
    what when where which while who whom why will with without would yes yet you your yours
    是 有 没有 要 会 能 可以 请 请问 谢谢 你好 觉得 一下 一个 一些""".split()  # noqa: SIM905
)
_CONTENT_TAGS = tuple("nvamtsijlbz")  # jieba's nouns, verbs, adjectives, numbers, times, places and idioms
_LETTER = r"[\w--\p{Han}]"
_RUN = regex.compile(rf"(\p{{Han}}+)|{_LETTER}+(?:[-'’.:/@]{_LETTER}+)*[+#]*", regex.V1)
_ENDING = regex.compile(r"['’](s|m|d|re|ve|ll)$|.*n['’]t$", regex.IGNORECASE)


def keywords(text: str, limit: int = 12) -> list[str]:
    """The content words of an English or Chinese text, in order and once each.

    "I do not eat meat" gives eat and meat. Past `limit`, numbers and names stay first, then the longest words.
    """
    whole_number("limit", limit)
    found: dict[str, str] = {}
    for word in _words(text[:MAX_CHARACTERS]):
        if word and word.lower() not in _STOP_WORDS and len(word) <= _LONGEST_WORD:
            found.setdefault(word.lower(), word)
    best = set(sorted(found.values(), key=_weight, reverse=True)[:limit])
    return [word for word in found.values() if word in best]


def _weight(word: str) -> tuple[bool, int]:
    return word[0].isupper() or any(map(str.isdigit, word)), len(word.encode())


def _words(text: str) -> Iterator[str]:
    for run in _RUN.finditer(text):
        if run[1]:
            import rjieba  # Chinese has no spaces, so finding its words takes a dictionary

            yield from (word for word, tag in rjieba.tag(run[1]) if tag.startswith(_CONTENT_TAGS) or tag == "x")
        elif len(run[0]) <= _LONGEST_WORD:
            yield _ENDING.sub("", run[0])


@dataclass(frozen=True)
class Keywords:
    """The last `recent` messages, then a note of at most `cap` tokens with a line of keywords for each older one.

    The note sits beside the question. When it is full, the oldest line leaves.
    """

    cap: int | None = None
    recent: int = 2
    roles: tuple[str, ...] = ("user",)

    def __post_init__(self) -> None:
        whole_number("recent", self.recent)
        if self.cap is not None:
            whole_number("cap", self.cap)

    def __call__(self, history: History, question: Message, room: Room) -> list[Sent]:
        tail = newest(history, room, room.tokens // 2, self.recent)
        left = room.tokens - room.cost(tail)
        lines = self._lines(history, first_index(tail, history))
        return tail + note(HEADING, lines, "keywords", room, left if self.cap is None else min(left, self.cap))

    def _lines(self, history: History, stop: int) -> Iterator[tuple[str, list[int]]]:
        for index in reversed(range(stop)):
            message = at(history, index)
            if message["role"] in self.roles and (words := keywords(template.text_of(message))):
                yield " ".join(words), [index]

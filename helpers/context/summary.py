"""Have the model summarise old messages, a fixed stretch at a time, so that each is read only once."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from helpers import tokens
from helpers.context.history import History, Message, Sent, at, spoken, whole_number
from helpers.context.log import Log
from helpers.context.recent import first_index, newest, note
from helpers.context.room import Room
from helpers.markup import printable
from helpers.model import choice

HEADING = "Notes on what I told you earlier:"
INSTRUCTION = "List every fact about the user, in one sentence. Keep names and numbers."
MAX_READ = 3000  # tokens in one request, which leaves room for the reply in the smallest window
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")


def statements(message: Message) -> str:
    """What a user's message says outside its questions."""
    sentences = map(str.strip, _SENTENCE_END.split(spoken(message)) if message["role"] == "user" else [])
    return " ".join(sentence for sentence in sentences if sentence and not sentence.endswith(("?", "？")))


def _finished_part(text: str) -> str:
    """Up to the last full sentence, or else clause, since half of one can say the opposite of the whole."""
    for marks in (("\n", ". ", "。"), (", ", "; ", "，")):
        if (end := max(map(text.rfind, marks))) > 0:
            return text[: end + 1].rstrip("\n,;，")
    return text


class Summariser:
    """Summarises messages with one model call. It never asks for the same summary twice.

    It shows the model only the user's statements, since a small model answers questions instead of summarising
    them. For a larger model, `whole=True` shows every message.
    With a `log`, summaries outlive the kernel, and their usage is recorded under `conversation`.
    """

    def __init__(
        self,
        client: Any,
        model: str | None = None,
        instruction: str = INSTRUCTION,
        cap: int = 70,
        whole: bool = False,
        log: Log | None = None,
        conversation: str = "main",
    ) -> None:
        whole_number("cap", cap, least=1)
        self.client, self.model = client, model or choice.chat_model()
        self.instruction, self.cap, self.log, self.conversation = instruction, cap, log, conversation
        self.whole = whole
        self.tokens_used = 0
        self._known: dict[str, str] = {}

    def __call__(self, messages: Sequence[Message]) -> str:
        said = [f"{m['role']}: {spoken(m)}" if self.whole else statements(m) for m in messages]
        lines = [printable(line) for line in said if line]
        if not lines:
            return ""
        key = hashlib.sha256(
            json.dumps([self.model, self.instruction, self.cap, self.whole, lines]).encode()
        ).hexdigest()
        if key not in self._known:
            saved = self.log.summary(key) if self.log else None
            self._known[key] = self._ask(key, lines) if saved is None else saved
        return self._known[key]

    def _ask(self, key: str, lines: list[str]) -> str:
        lines = self._readable(lines)
        text = "\n".join(lines) if self.whole else f'The user said: "{" ".join(lines)}"'
        response = self.client.chat.completions.create(
            model=self.model,
            messages=[
                {"role": "system", "content": "You take short notes."},
                {"role": "user", "content": f"{text}\n\n{self.instruction}"},
            ],
            temperature=0,
            max_completion_tokens=self.cap,
        )
        text = (response.choices[0].message.content or "").strip()
        if response.choices[0].finish_reason == "length":
            text = _finished_part(text)
        self.tokens_used += response.usage.total_tokens if response.usage else 0
        if self.log:
            self.log.save_summary(key, text)
            self.log.record_usage(self.conversation, response, "summary")
        return text

    def _readable(self, lines: list[str]) -> list[str]:
        """The lines, with the longest cut short if together they are too long to read."""
        vocabulary = tokens.encoding_name_for(self.model) or "o200k_base"
        sizes = [tokens.count(line, vocabulary) for line in lines]
        left, fitted = MAX_READ, list(lines)
        for done, index in enumerate(sorted(range(len(lines)), key=sizes.__getitem__)):
            share = left // (len(lines) - done)
            if sizes[index] > share:
                fitted[index] = tokens.truncate(lines[index], share, vocabulary) + " [cut]"
            left -= min(sizes[index], share)
        return fitted


@dataclass(frozen=True)
class Summary:
    """A summary of each full stretch of `every` messages, as an earlier user message, and then the rest as it is.

    The last `recent` messages are never summarised. When the summaries outgrow the room, the oldest leave.
    """

    summarise: Callable[[Sequence[Message]], str]
    every: int = 24
    recent: int = 2

    def __post_init__(self) -> None:
        whole_number("every", self.every, least=1)
        whole_number("recent", self.recent)

    def __call__(self, history: History, question: Message, room: Room) -> list[Sent]:
        covered = max(len(history) - self.recent, 0) // self.every
        end = covered * self.every
        while 0 < end < len(history) and at(history, end)["role"] == "tool":
            end -= 1  # the tail takes the whole call
        rest = len(history) - end
        tail = newest(history, room, room.tokens // 2, rest)
        notes = note(HEADING, self._lines(history, covered), "summarised", room, room.tokens - room.cost(tail))
        if not notes:
            return newest(history, room)
        if first_index(tail, history) > end:  # the tail may have what the summaries left
            tail = newest(history, room, room.tokens - room.cost(notes), rest)
        return notes + tail

    def _lines(self, history: History, stretches: int) -> Iterator[tuple[str, range]]:
        for stretch in reversed(range(stretches)):
            indexes = range(stretch * self.every, (stretch + 1) * self.every)
            if text := self.summarise([at(history, index) for index in indexes]):
                yield text, indexes

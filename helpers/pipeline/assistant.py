"""Run a message through the stages. Whatever fails, nothing unchecked is shown and no history is lost."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import openai

from helpers.context import Log
from helpers.errors import CourseError, InputError, unknown
from helpers.markup import printable
from helpers.pipeline.answering import ASKED
from helpers.pipeline.config import Config
from helpers.pipeline.conversation import Conversation
from helpers.pipeline.stages import STAGES, Stage
from helpers.pipeline.trace import Step, Trace
from helpers.pipeline.turn import Turn

MAX_CHARACTERS = 20_000  # of one message
_REMEMBERED = ("answer", "replace", "stop")  # the outcomes that go on to the last stage
_SHOWN_IF_CHANGED = ("messages", "attributes", "offences", "outcome", "reply")


class _Stopped(BaseException):
    """Not an Exception, so that it passes through a stage's own error handling."""


class Assistant:
    """A chat assistant. `log` is a SQLite file to save to and resume from, and `config` is the fields of Config."""

    def __init__(
        self,
        client: openai.OpenAI,
        *,
        log: Log | str | Path | None = None,
        conversation: str | None = None,
        user: str = "me",
        **config: Any,
    ) -> None:
        for name in config.keys() - Config.__dataclass_fields__.keys():
            raise unknown("setting", name, Config.__dataclass_fields__)
        self.config = Config(client, **config)
        self.stages: dict[str, Stage | None] = dict(STAGES)
        self.log = log if log is None or isinstance(log, Log) else Log(log)
        self.user = user
        self.conversation = Conversation(conversation or ["Chat 1", *self.saved()][-1], user, self.log)
        self.turns: list[Turn] = []  # since the conversation was opened, blocked ones included
        self._one_at_a_time = threading.Lock()

    def __repr__(self) -> str:
        return f"Assistant({self.conversation.name!r}, {len(self.conversation.history)} messages)"

    def replace(self, name: str, stage: Stage | None) -> None:
        """Put a function of a turn in the place of a stage. None switches the stage off."""
        if name not in STAGES:
            raise unknown("stage", name, STAGES)
        if not (stage is None or callable(stage)):
            raise InputError("A stage is a function that takes a turn. Pass its name, with no brackets after it.")
        self.stages[name] = stage

    def saved(self) -> list[str]:
        """The conversations in the log, with the latest last."""
        return self.log.conversations() if self.log else []

    def open(self, name: str) -> None:
        """Resume the saved conversation called `name`, or start one."""
        with self._one_at_a_time:
            self.conversation = Conversation(name, self.user, self.log, self.conversation.offences)
            self.turns = []

    def pardon(self) -> None:
        """Clear the user's offences, which ends a suspension."""
        self.conversation.set_offences(0)

    def ask(
        self, message: str, watch: Callable[[Turn], object] = lambda turn: None, stop: threading.Event | None = None
    ) -> Turn:
        """Answer `message`. `watch` is called whenever there is more to show, and setting `stop` ends the reply."""
        if not isinstance(message, str) or not message.strip():
            raise InputError('A message must be some text, such as "Hello".')
        if len(message) > MAX_CHARACTERS:
            raise InputError(f"This message has {len(message):,} characters. Shorten it to {MAX_CHARACTERS:,}.")
        with self._one_at_a_time:
            turn = self._begin(printable(message))
            self.turns.append(turn)
            _Run(turn, dict(self.stages), watch, stop or threading.Event()).finish()
        watch(turn)
        return turn

    def _begin(self, message: str) -> Turn:
        conversation = self.conversation
        conversation.catch_up()
        prompt = [{"role": "system", "content": self.config.system}, {"role": "user", "content": message}]
        trace = Trace({name: Step(name) for name in STAGES})
        return Turn(
            message, self.config, conversation, trace, prompt, dict(conversation.attributes), conversation.offences
        )


class _Run:
    def __init__(
        self, turn: Turn, stages: dict[str, Stage | None], watch: Callable[[Turn], object], stop: threading.Event
    ) -> None:
        self.turn, self.stages, self.watch, self.stop = turn, stages, watch, stop
        self.streams = ExitStack()

    def finish(self) -> None:
        turn, [*first, last] = self.turn, STAGES
        offences = turn.offences
        try:
            try:
                self._reply(first)
            finally:  # what was billed is logged, however the turn ends
                turn.conversation.record_usage(turn.responses)
            if turn.offences != offences:
                turn.conversation.set_offences(turn.offences)
            if turn.outcome in _REMEMBERED and turn.reply:
                self._stage(last)
        except Exception as error:
            turn.outcome, turn.error = "fail", self._why(error)

    def _reply(self, names: list[str]) -> None:
        turn = self.turn
        try:
            with self.streams:
                for name in names:
                    self._heed_stop()
                    self._stage(name)
                    if turn.outcome:
                        return
                for piece in turn.pieces:
                    turn.reply += piece
                    self.watch(turn)
            turn.outcome = turn.outcome or "answer"
        except _Stopped:
            turn.outcome = "stop"
        except KeyboardInterrupt:
            turn.outcome = "stop"
            raise
        turn.reply = turn.reply.strip()
        if turn.outcome != "answer" and (step := turn.trace["call_model"]).summary == ASKED:
            step.summary = "ended early, so the server reported no usage"

    def _stage(self, name: str) -> None:
        turn, step, stage = self.turn, self.turn.trace[name], self.stages[name]
        if stage is None:
            step.summary = "switched off"
            return
        step.summary, step.given = "running", turn.message
        pieces, before = turn.pieces, {field: repr(getattr(turn, field)) for field in _SHOWN_IF_CHANGED}
        self.watch(turn)
        with turn.trace.timing(step):
            if isinstance(stage(turn), Iterator):
                raise InputError("A stage cannot yield. To stream, set `turn.pieces` to a generator.")
            if turn.pieces is not pieces:
                turn.pieces = self._stream(step, turn.pieces)
        if step.summary == "running":  # the stage did not explain itself
            changed = [field for field, was in before.items() if repr(getattr(turn, field)) != was]
            step.summary = f"ran {getattr(stage, '__name__', 'your stage')}"
            step.made = "\n".join(f"{field} = {getattr(turn, field)!r}" for field in changed)

    def _stream(self, step: Step, pieces: Iterable[str]) -> Iterator[str]:
        """`pieces`, timed as the work of `step`, and closed at the end so that the model stops writing."""
        source = iter([pieces] if isinstance(pieces, str) else pieces)
        self.streams.callback(getattr(source, "close", lambda: None))

        def timed() -> Iterator[str]:
            while True:
                with self.turn.trace.timing(step):
                    piece = next(source, None)
                    if not isinstance(piece, str | None):
                        raise InputError(f"`turn.pieces` must give strings, not {type(piece).__name__}.")
                if piece is None:
                    return
                self._heed_stop()
                yield piece

        return timed()

    def _heed_stop(self) -> None:
        if self.stop.is_set():
            raise _Stopped

    def _why(self, error: Exception) -> str:
        cause = str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
        failed = next((step for step in self.turn.trace if step.failed), None)
        if not failed:
            return cause
        failed.summary, failed.made = "failed", cause
        held = {"check_input": "the message was not sent", "check_output": "the reply was held back"}
        return f"The stage {failed.stage} failed, so {held.get(failed.stage, 'this turn was not saved')}. {cause}"

"""The six stages, in order. A stage is a function that reads a turn and changes it."""

from collections.abc import Callable, Iterable, Iterator

import openai

from helpers import context, languages, sentences, structured, tokens
from helpers.context.history import Message, spoken
from helpers.pipeline import attributes, policy
from helpers.pipeline.answering import ASKED, answer
from helpers.pipeline.turn import Turn

Stage = Callable[[Turn], object]

_ROOM_FOR_THE_NOTE = 30  # tokens
_ROOM_FOR_TOOL_RESULTS = 400
_SHORTEST_LABELLED = 8  # bytes; "ok" shows no tone and no mood


def check_input(turn: Turn) -> None:
    config = turn.config
    verdict = policy.moderate(config.client, turn.message, config.threshold)
    action, turn.offences = policy.choose_action(verdict.flagged, turn.offences, config.max_offences)
    if action != "allow":
        turn.end(action)
    made = [f"{name} {score:.2f}" for name, score in verdict.scores.items()]
    made += [f"checked by {verdict.model}", f"offences: {turn.offences} of {config.max_offences}"]
    turn.explain(f"{action}: {verdict}", turn.message, "\n".join(made), _count(turn, turn.message))


def build_context(turn: Turn) -> None:
    config, history = turn.config, turn.conversation.history
    fitted = context.fit(
        config.system,
        history,
        turn.message,
        config.memory,
        budget=config.budget,
        reserve=config.reply_cap + _ROOM_FOR_THE_NOTE + _ROOM_FOR_TOOL_RESULTS * bool(config.tools),
        model=config.model,
        tools=config.definitions() or None,
    )
    turn.messages = fitted.messages
    summary = f"{len(fitted.messages)} messages in the prompt, from a history of {len(history)}"
    given = f"the system prompt, {len(history)} earlier messages and the new one"
    turn.explain(summary, given, _spelled(fitted.messages), fitted.tokens)


def set_attributes(turn: Turn) -> None:
    found: dict[str, str | None] = {"language": languages.detect(turn.message)}
    remark, used = "", 0
    if len(turn.message.encode()) >= _SHORTEST_LABELLED:
        try:
            response = attributes.request_labels(turn.config.client, turn.config.model, turn.message)
            turn.responses.append(("labels", response))
            used = response.usage.total_tokens if response.usage else 0
            found |= structured.read_reply(response, attributes.SCHEMA)
        except (structured.ReplyError, openai.BadRequestError) as error:
            remark = f"\nTone and mood were carried over, because labelling failed: {error}"
    before, turn.attributes = turn.attributes, attributes.carry(turn.attributes, found)
    turn.messages = attributes.attach(turn.messages, attributes.note(turn.attributes))
    summary = _listed(turn.attributes)
    if before.get("language") not in (None, turn.attributes.get("language")):
        summary += f" (switched from {before['language']})"
    given = f"{turn.message}\nuntil now: {_listed(before)}{remark}"
    turn.explain(summary + " (labelling failed)" * bool(remark), given, _spelled(turn.messages[-1:]), used, billed=True)


def call_model(turn: Turn) -> None:
    turn.pieces = answer(turn)
    turn.explain(ASKED)


def check_output(turn: Turn) -> None:
    turn.pieces = _checked(turn, turn.pieces)
    turn.explain("no sentence has ended")


def _checked(turn: Turn, pieces: Iterable[str]) -> Iterator[str]:
    passed, unscored, size = "", 0, 0
    for number, sentence in enumerate(sentences.stream(pieces), 1):
        verdict = policy.moderate(turn.config.client, sentence, turn.config.threshold)
        given, size = f"the reply, up to sentence {number}", size + _count(turn, sentence)
        if verdict.flagged:
            turn.end("replace")
            turn.explain(f"replace: sentence {number} {verdict}", given, turn.reply, size)
            return
        passed, unscored = passed + sentence, unscored + (not verdict.scores)
        turn.explain(f"{number} passed" + f", {unscored} by rules only" * bool(unscored), given, passed, size)
        yield sentence


def remember(turn: Turn) -> None:
    """Save what the user saw, so that neither the hidden note nor a withdrawn reply comes back in a prompt."""
    exchange = [{"role": "user", "content": turn.message}, *turn.tool_messages]
    exchange.append({"role": "assistant", "content": turn.reply})
    wanted, written = turn.attributes.get("language"), languages.detect(turn.reply)
    turn.attributes = turn.attributes | {"language": wanted or written}
    turn.conversation.add(exchange, turn.attributes)
    summary = f"saved {len(exchange)} messages"
    if wanted and written and wanted != written:
        summary += f"; the reply is in {written}, not {wanted}"
    made = f"a history of {len(turn.conversation.history)} messages\n{_listed(turn.attributes)}"
    turn.explain(summary, _spelled(exchange), made, _count(turn, " ".join(map(spoken, exchange))))


STAGES: dict[str, Stage] = {
    stage.__name__: stage for stage in (check_input, build_context, set_attributes, call_model, check_output, remember)
}


def _count(turn: Turn, text: str) -> int:
    return tokens.count(text, tokens.encoding_name_for(turn.config.model) or "o200k_base")


def _spelled(messages: Iterable[Message]) -> str:
    return "\n".join(f"{message['role']}: {spoken(message)}" for message in messages)


def _listed(values: dict[str, str | None]) -> str:
    return ", ".join(filter(None, values.values())) or "nothing known"

"""Tone and mood from one short generation, and the note that tells the model about them."""

from collections.abc import Mapping, Sequence
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from helpers import structured

# Mood comes first: asked for the tone first, the built-in model misses most worries.
SCHEMA = {
    "type": "object",
    "properties": {
        "mood": {"type": "string", "enum": ["neutral", "happy", "sad", "angry", "worried"]},
        "tone": {"type": "string", "enum": ["casual", "formal"]},
    },
    "required": ["mood", "tone"],
    "additionalProperties": False,
}
INSTRUCTION = "Label how the writer of each message feels (mood), and the style of their wording (tone)."
MANNERS = {"happy": "cheerful", "sad": "gentle", "angry": "calm", "worried": "reassuring"}
_CHARACTERS_READ = 300


def request_labels(
    client: openai.OpenAI, model: str, text: str, examples: Mapping[str, str] | None = None
) -> ChatCompletion:
    messages: list[Any] = [{"role": "system", "content": INSTRUCTION}]
    for message, labels in (examples or {}).items():
        messages += [{"role": "user", "content": message}, {"role": "assistant", "content": labels}]
    messages.append({"role": "user", "content": text[:_CHARACTERS_READ]})
    shape: Any = structured.schema_format(SCHEMA, "labels")
    return client.chat.completions.create(
        model=model, messages=messages, response_format=shape, temperature=0, max_completion_tokens=30
    )


def label(client: openai.OpenAI, model: str, text: str, examples: Mapping[str, str] | None = None) -> dict[str, str]:
    """The `mood` and the `tone` of `text`, as the model sees them. `examples` maps messages to their JSON labels."""
    return structured.read_reply(request_labels(client, model, text, examples), SCHEMA)


def carry(previous: Mapping[str, str | None], found: Mapping[str, str | None]) -> dict[str, str | None]:
    """What this turn showed, and the earlier value wherever it showed nothing."""
    return {**previous, **{name: value for name, value in found.items() if value is not None}}


def note(attributes: Mapping[str, str | None]) -> str:
    """Such as "Reply in English, in a casual and reassuring tone." Told the mood, a small model discusses it."""
    manner = " and ".join(filter(None, [attributes.get("tone"), MANNERS.get(attributes.get("mood") or "")]))
    parts = [f"in {language}" if (language := attributes.get("language")) else "", f"in a {manner} tone" * bool(manner)]
    return f"Reply {', '.join(filter(None, parts))}." if any(parts) else ""


def attach(messages: Sequence[Any], text: str) -> list[Any]:
    """A copy of the prompt with `text` after the question. At the end, it leaves the prompt's start unchanged."""
    *earlier, question = messages
    return [*earlier, question | {"content": f"{question['content']}\n\n({text})"}] if text else list(messages)

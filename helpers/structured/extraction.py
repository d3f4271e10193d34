"""Ask for data in a given shape, and ask again with the reason when the reply breaks a rule."""

import json
from collections.abc import Iterable
from typing import Any, TypeVar

import openai
import pydantic

from helpers.errors import InputError
from helpers.model.schemas import Problem
from helpers.structured.formats import schema_format
from helpers.structured.replies import BadReply, parse_json_reply, reply_text, wrong_shape

Shape = TypeVar("Shape", bound=pydantic.BaseModel)


def extract(
    client: openai.OpenAI,
    model: str,
    messages: Iterable[Any],
    shape: type[Shape],
    max_attempts: int = 3,
    **settings: Any,
) -> Shape:
    """An instance of the Pydantic class `shape`, from at most `max_attempts` requests. `messages` is left unchanged.

    `settings` go into each request. The reply is held to the strict schema unless they name a `response_format`.
    CutOff and Refused are raised at once, since asking again would not help.
    """
    if not (isinstance(shape, type) and issubclass(shape, pydantic.BaseModel)):
        raise InputError(f"`shape` must be a Pydantic class, but it is {shape!r:.60}. For a schema, use `read_reply`.")
    if not isinstance(max_attempts, int) or max_attempts < 1:
        raise InputError(f"`max_attempts` must be a whole number from 1, but it is {max_attempts!r:.60}.")
    if settings.get("stream"):
        raise InputError("`extract` needs the whole reply to check it. Leave out `stream`.")
    if "response_format" not in settings:
        settings["response_format"] = schema_format(shape)
    conversation = list(messages)
    for _ in range(max_attempts):
        response = client.chat.completions.create(model=model, messages=conversation, **settings)
        text = reply_text(response)
        try:
            return _validated(text, shape)
        except BadReply as error:
            reason = str(error)
        conversation = [
            *conversation,
            {"role": "assistant", "content": text},
            {"role": "user", "content": f"{reason}\nReply again with corrected JSON only."},
        ]
    raise BadReply(f"No valid reply in {max_attempts} attempt(s). The last was {text!r:.200}. {reason}")


def _validated(text: str, shape: type[Shape]) -> Shape:
    # Validated as JSON, in which a strict class accepts a string for a date.
    try:
        return shape.model_validate_json(json.dumps(parse_json_reply(text)))
    except pydantic.ValidationError as error:
        found = [Problem(detail["loc"], f"{detail['msg']:.300}") for detail in error.errors()]
        raise wrong_shape(found) from None

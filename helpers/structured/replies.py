"""From a model's response to a dictionary, or to an error that says why there is none. Nothing is repaired."""

import re

from openai.types.chat import ChatCompletion

from helpers.errors import CourseError
from helpers.model import schemas
from helpers.model.json_text import load_json
from helpers.model.rules import Json
from helpers.structured.formats import require_usable

_FENCED = re.compile(r"(`{3,9}+|~{3,9}+)[ \t]*+[\w+-]*+(?P<inside>.*)\1", re.DOTALL)


class ReplyError(CourseError, ValueError):
    """A reply does not hold the data that was asked for."""


class CutOff(ReplyError):
    """The reply reached its token cap. The same request would reach it again."""


class Refused(ReplyError):
    """The model or its provider declined to answer."""


class BadReply(ReplyError):
    """The reply is whole, but is not a JSON object or has the wrong shape. Asking again may help."""


def parse_json_reply(text: str | None) -> Json:
    """The JSON object that `text` is, bare or inside one code fence. Anything else raises BadReply."""
    if not isinstance(text, str):
        raise BadReply(f"The reply must be a string, but it is {text!r:.60}. Pass `message.content`.")
    text = text.strip()
    if not text:
        raise BadReply("The reply is empty. Ask for one JSON object.")
    fenced = _FENCED.fullmatch(text)
    try:
        value = load_json(fenced["inside"] if fenced else text)
    except ValueError as error:
        raise BadReply(f"The reply is not JSON: {error}. It must be one JSON object and nothing else.") from None
    if not isinstance(value, dict):
        raise BadReply("The reply is JSON, but not an object. It must be in braces, with a key for each value.")
    return value


def written(response: ChatCompletion) -> str:
    """What the model wrote, finished or not: the arguments of its first call if it made one, or else its words."""
    message = response.choices[0].message
    calls = [call for call in message.tool_calls or [] if call.type == "function"]
    return calls[0].function.arguments if calls else message.content or ""


def reply_text(response: ChatCompletion) -> str:
    """The text that should hold the data. Raises CutOff or Refused if the reply is not whole."""
    if not response.choices:
        raise BadReply("The response has no choices, so there is no reply to read. Send the request again.")
    choice = response.choices[0]
    if choice.message.refusal:
        raise Refused(f"The model refused: {choice.message.refusal:.300}")
    if choice.finish_reason == "content_filter":
        raise Refused("The provider's content filter stopped the reply. Change the request.")
    if choice.finish_reason == "length":
        raise CutOff("The reply was cut off before its end. Raise `max_completion_tokens`, or ask for less.")
    if len(calls := choice.message.tool_calls or []) > 1:
        raise BadReply(f"The reply holds {len(calls)} calls, not one. Pass `parallel_tool_calls=False`.")
    text = written(response)
    return "{}" if calls and not text else text  # some servers send "" for a call with no arguments


def wrong_shape(found: list[schemas.Problem]) -> BadReply:
    return BadReply("\n".join(["The reply breaks these rules:", *map(str, found[:10])]))


def read_reply(response: ChatCompletion, schema: Json | None = None) -> Json:
    """The data in a response, checked against `schema` if there is one."""
    value = parse_json_reply(reply_text(response))
    if schema is not None and (found := schemas.violations(require_usable(schema), value)):
        raise wrong_shape(found)
    return value

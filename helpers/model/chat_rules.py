"""What a Chat Completions request may hold."""

from typing import Any

from openai.types.chat.completion_create_params import CompletionCreateParamsBase

from helpers.model import catalog, rules, service_rules, template, tokenizer, tool_rules
from helpers.model.rules import Json, Refusal

MAX_CHARACTERS = 1_000_000  # far past any window, and refused before it is tokenised
_text = rules.of_type(str)
_OLD_FUNCTIONS = rules.refused("This is the old form of function calling. Use 'tools', as lesson 03 does.")
model = rules.model_among(catalog.CHAT_MODELS, "Pass model=helpers.MODEL.")


def _part(param: str, part: Any) -> None:
    if isinstance(part, dict) and part.get("type") in ("image_url", "input_audio", "file", "refusal"):
        raise rules.unsupported(param, "It reads text only.")
    shape = {"type": rules.one_of("text"), "text": _text}
    rules.fields(shape, required=shape, not_here=("prompt_cache_breakpoint",))(param, part)


_SPOKEN = {"role": _text, "content": rules.string_or(rules.array(_part, 16_384)), "name": _text}
# `annotations` and `parsed` are present when a reply is appended to the history.
_REPLY = _SPOKEN | {"tool_calls": tool_rules.tool_calls, "annotations": rules.of_type(list), "parsed": rules.anything}


def _message(param: str, message: Any) -> None:
    rules.of_type(dict)(param, message)
    if message.get("role") == "function":
        _OLD_FUNCTIONS(f"{param}.role", "function")
    if "role" in message:
        rules.one_of("system", "developer", "user", "assistant", "tool")(f"{param}.role", message["role"])
    if message.get("role") == "tool":
        rule = rules.fields(_SPOKEN | {"tool_call_id": _text}, required=("content", "tool_call_id"))
    elif message.get("role") == "assistant":
        has_other_body = any(message.get(name) for name in ("tool_calls", "function_call", "audio", "refusal"))
        required = () if has_other_body else ("content",)
        rule = rules.fields(_REPLY, required, not_here=("function_call", "audio", "refusal"))
    else:
        rule = rules.fields(_SPOKEN, required=("role", "content"))
    rule(param, message)


messages = rules.array(_message, 16_384)


def _stop(param: str, value: Any) -> None:
    rules.string_or(rules.array(_text, 4))(param, value)
    if "" in ([value] if isinstance(value, str) else value):
        raise Refusal(f"'{param}' holds an empty string. Give the text to stop at.", param, "empty_string")


def _logit_bias(param: str, value: Any) -> None:
    rules.of_type(dict)(param, value)
    for token, bias in value.items():
        if not (token.isdecimal() and len(token) < 9 and int(token) < tokenizer.VOCABULARY_SIZE):
            raise Refusal(f"The key {token!r:.40} in '{param}' is not a token id of this model.", param)
        rules.decimal(-100, 100)(param, bias)


_request = rules.fields(
    service_rules.CHAT
    | {
        "model": model,
        "messages": messages,
        "temperature": rules.decimal(0, 2),
        "top_p": rules.decimal(0, 1),
        "frequency_penalty": rules.decimal(-2, 2),
        "presence_penalty": rules.decimal(-2, 2),
        "max_completion_tokens": rules.integer(1),
        "max_tokens": rules.integer(1),
        "n": rules.integer(1, 128),
        "seed": rules.integer(-(2**63)),
        "stop": _stop,
        "logit_bias": _logit_bias,
        "logprobs": rules.of_type(bool),
        "top_logprobs": rules.integer(0, 20),
        "stream": rules.of_type(bool),
        "stream_options": service_rules.chat_stream_options,
        "tools": tool_rules.tools,
        "tool_choice": tool_rules.tool_choice,
        "parallel_tool_calls": rules.of_type(bool),
        "response_format": tool_rules.response_format,
        "functions": _OLD_FUNCTIONS,
        "function_call": _OLD_FUNCTIONS,
    },
    required=("model", "messages"),
    not_here=CompletionCreateParamsBase.__annotations__,
)


def validate(request: Json) -> None:
    _request("", request)
    for param, switch in (("top_logprobs", "logprobs"), ("stream_options", "stream")):
        if request.get(param) is not None and not request.get(switch):
            raise Refusal(f"'{param}' is only allowed when '{switch}' is true.", param)
    if request.get("max_tokens") and request.get("max_completion_tokens"):
        message = "'max_tokens' is the old name of 'max_completion_tokens'. Pass only one of them."
        raise Refusal(message, "max_tokens", "invalid_parameter_combination")
    tool_rules.validate_together(request)
    spoken = template.turns(request["messages"], request.get("tools"))
    characters = sum(len(text) for _, text in spoken)
    if characters > MAX_CHARACTERS:
        raise _too_long(f"your messages hold {characters:,} characters. Shorten them.")


def _too_long(detail: str) -> Refusal:
    message = f"This model's maximum context length is {catalog.CONTEXT_WINDOW} tokens, but {detail}"
    return Refusal(message, "messages", "context_length_exceeded")


def reply_room(prompt_tokens: int, cap: int | None) -> int:
    """How many tokens the reply may take. Refuses a request that does not fit the window."""
    room = catalog.CONTEXT_WINDOW - prompt_tokens
    if room < 1:
        raise _too_long(f"your messages take {prompt_tokens}, which leaves no room for a reply. Shorten them.")
    if cap and cap > room:
        raise _too_long(
            f"you asked for {prompt_tokens + cap}: {prompt_tokens} in the messages and {cap} for the reply. "
            "Shorten the messages or lower max_completion_tokens."
        )
    return cap or room

"""The Chat Completions endpoint: a request in, and OpenAI's response or stream of chunks out."""

import hashlib
import json
import re
from collections.abc import Iterator

from helpers.model import calling, catalog, chat_rules, recordings, service_rules, template
from helpers.model.recordings import Answer
from helpers.model.rules import Json

_DEFAULTS: Json = {"temperature": 1, "top_p": 1, "frequency_penalty": 0, "presence_penalty": 0, "n": 1}
_DEFAULTS |= {"logprobs": False, "top_logprobs": 0}
_DEFAULTS |= {"tool_choice": "auto", "parallel_tool_calls": True, "response_format": {"type": "text"}}
_NOT_ABOUT_THE_ANSWER = ("stream", "stream_options", *service_rules.CHAT)


def create(body: Json) -> Json | Iterator[Json]:
    chat_rules.validate(body)
    request = _essence(body)
    prompt = template.prompt_tokens(request["messages"], request.get("tools"), request.get("response_format"))
    room = chat_rules.reply_room(len(prompt), request.get("max_completion_tokens"))
    model = catalog.CHAT_MODELS[request["model"]]
    answer = recordings.answer(
        "chat",
        model,
        _keeping_order(request),
        produce=lambda: calling.replies(model, room, request),
        repeatable=request.get("temperature") == 0 or "seed" in request,
    )
    if body.get("stream"):
        with_usage = bool((body.get("stream_options") or {}).get("include_usage"))
        return _chunks(answer, len(prompt), with_usage)
    return _completion(answer, len(prompt))


def _essence(body: Json) -> Json:
    """The request without what cannot change the answer, so that equal requests share a recording."""
    given = {name: _without_nulls(value) if isinstance(value, dict) else value for name, value in body.items()}
    request = {
        "max_completion_tokens" if name == "max_tokens" else name: value
        for name, value in _without_nulls(given).items()
        if value != _DEFAULTS.get(name) and name not in _NOT_ABOUT_THE_ANSWER
    }
    request["messages"] = _plain_messages(body["messages"])
    if isinstance(request.get("stop"), str):
        request["stop"] = [request["stop"]]
    return request


def _without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def _plain_messages(messages: list[Json]) -> list[Json]:
    """The model never reads call ids, so they are dropped, and results are put in the order of their calls."""
    plain = []
    for index, message in enumerate(messages):
        if calls := message.get("tool_calls"):
            functions = [{key: call["function"][key] for key in ("name", "arguments")} for call in calls]
            asking = _without_nulls(
                {"role": "assistant", "content": template.text_of(message), "name": message.get("name")}
            )
            plain.append(asking | {"tool_calls": [{"function": function} for function in functions]})
            results = {result["tool_call_id"]: result for result in messages[index + 1 : index + 1 + len(calls)]}
            plain += [{"role": "tool", "content": template.text_of(results[call["id"]])} for call in calls]
        elif message["role"] != "tool":
            plain.append(_without_nulls(message | {"annotations": None, "parsed": None}))
    return plain


def _keeping_order(request: Json) -> Json:
    """Schemas as text: the order of their properties changes the answer, and a recording's name sorts keys."""
    with_schemas = request.keys() & {"tools", "response_format"}
    return request | {name: json.dumps(request[name], ensure_ascii=False) for name in sorted(with_schemas)}


def _tool_call(answer: Answer, choice: int, position: int, function: Json) -> Json:
    digest = hashlib.sha256(f"{answer.id}/{choice}/{position}".encode()).hexdigest()
    return {"id": f"call_{digest[:12]}", "type": "function", "function": function}


def _envelope(answer: Answer, kind: str) -> Json:
    return {
        "id": f"chatcmpl-{answer.id}",
        "object": kind,
        "created": answer.created,
        "model": answer.model,
        "system_fingerprint": answer.origin,
    }


def _usage(prompt_tokens: int, completion_tokens: int) -> Json:
    total = prompt_tokens + completion_tokens
    return {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens, "total_tokens": total}


def _completion(answer: Answer, prompt_tokens: int) -> Json:
    choices: list[Json] = []
    pieces: list[Json] = []
    completion_tokens = 0
    for event in answer.events:
        pieces.append(event)
        if "finish_reason" not in event:
            continue
        scored = [piece["logprobs"] for piece in pieces if "logprobs" in piece]
        message: Json = {"role": "assistant", "content": "".join(piece.get("content", "") for piece in pieces)}
        if functions := [piece["call"] for piece in pieces if "call" in piece]:
            calls = [_tool_call(answer, len(choices), *numbered) for numbered in enumerate(functions)]
            message |= {"content": None, "tool_calls": calls}
        choices.append(
            {
                "index": len(choices),
                "message": message,
                "logprobs": {"content": [entry for part in scored for entry in part]} if scored else None,
                "finish_reason": event["finish_reason"],
            }
        )
        completion_tokens += event["tokens"]
        pieces = []
    usage = _usage(prompt_tokens, completion_tokens)
    return _envelope(answer, "chat.completion") | {"choices": choices, "usage": usage}


def _chunks(answer: Answer, prompt_tokens: int, with_usage: bool) -> Iterator[Json]:
    envelope = _envelope(answer, "chat.completion.chunk")
    index = calls = completion_tokens = 0
    opened = False

    def chunk(delta: Json, **extra: object) -> Json:
        return envelope | {"choices": [{"index": index, "delta": delta, "finish_reason": None} | extra]}

    for event in answer.events:
        if not opened:
            yield chunk({"role": "assistant", "content": None if "call" in event else ""})
            opened = True
        if "finish_reason" in event:
            yield chunk({}, finish_reason=event["finish_reason"])
            index, calls, opened = index + 1, 0, False
            completion_tokens += event["tokens"]
        elif "call" in event:
            opening = _tool_call(answer, index, calls, event["call"] | {"arguments": ""})
            yield chunk({"tool_calls": [{"index": calls} | opening]})
            for fragment in re.findall(r"\w+|\W+", event["call"]["arguments"]):
                yield chunk({"tool_calls": [{"index": calls, "function": {"arguments": fragment}}]})
            calls += 1
        else:
            logprobs = {"content": event["logprobs"]} if "logprobs" in event else None
            yield chunk({"content": event["content"]}, logprobs=logprobs)
    if with_usage:
        yield envelope | {"choices": [], "usage": _usage(prompt_tokens, completion_tokens)}

"""The Chat Completions endpoint: a request in, and OpenAI's response or stream of chunks out."""

from collections.abc import Iterator

from helpers.model import catalog, chat_rules, generation, recordings, template
from helpers.model.recordings import Answer
from helpers.model.rules import Json

_DEFAULTS = {"temperature": 1, "top_p": 1, "frequency_penalty": 0, "presence_penalty": 0, "n": 1}
_DEFAULTS |= {"logprobs": False, "top_logprobs": 0}
_NOT_ABOUT_THE_ANSWER = ("stream", "stream_options", "user")


def create(body: Json) -> Json | Iterator[Json]:
    chat_rules.validate(body)
    request = _essence(body)
    prompt = template.prompt_tokens(request["messages"])
    room = chat_rules.reply_room(len(prompt), request.get("max_completion_tokens"))
    model = catalog.CHAT_MODELS[request["model"]]
    answer = recordings.answer(
        "chat",
        model,
        request,
        produce=lambda: generation.replies(model, prompt, room, request),
        repeatable=request.get("temperature") == 0 or "seed" in request,
    )
    if body.get("stream"):
        with_usage = bool((body.get("stream_options") or {}).get("include_usage"))
        return _chunks(answer, len(prompt), with_usage)
    return _completion(answer, len(prompt))


def _essence(body: Json) -> Json:
    """The request without what cannot change the answer, so that equal requests share a recording."""
    request = {
        "max_completion_tokens" if name == "max_tokens" else name: value
        for name, value in body.items()
        if value is not None and value != _DEFAULTS.get(name) and name not in _NOT_ABOUT_THE_ANSWER
    }
    request["messages"] = [
        {name: value for name, value in message.items() if value is not None and name != "annotations"}
        for message in body["messages"]
    ]
    if isinstance(request.get("stop"), str):
        request["stop"] = [request["stop"]]
    return request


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
        choices.append(
            {
                "index": len(choices),
                "message": {"role": "assistant", "content": "".join(p.get("content", "") for p in pieces)},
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
    index = completion_tokens = 0
    opened = False

    def chunk(delta: Json, **extra: object) -> Json:
        return envelope | {"choices": [{"index": index, "delta": delta, "finish_reason": None} | extra]}

    for event in answer.events:
        if not opened:
            yield chunk({"role": "assistant", "content": ""})
            opened = True
        if "finish_reason" in event:
            yield chunk({}, finish_reason=event["finish_reason"])
            index, opened = index + 1, False
            completion_tokens += event["tokens"]
        else:
            logprobs = {"content": event["logprobs"]} if "logprobs" in event else None
            yield chunk({"content": event["content"]}, logprobs=logprobs)
    if with_usage:
        yield envelope | {"choices": [], "usage": _usage(prompt_tokens, completion_tokens)}

"""The HTTP transport that answers the OpenAI SDK in this process, in place of a server."""

import json
from collections.abc import Iterator
from importlib import import_module

import httpx2

from helpers.model import catalog, engine
from helpers.model.rules import Json, Refusal

# The module whose `create` answers each path, imported when it is first asked.
ENDPOINTS = {
    "chat/completions": "chat",
    "embeddings": "embeddings",
    "moderations": "moderation",
    "responses": "responses",
}


def server_event(data: str, name: str | None = None) -> bytes:
    return ((f"event: {name}\n" if name else "") + f"data: {data}\n\n").encode()


def _event_stream(events: Iterator[Json]) -> Iterator[bytes]:
    for event in events:
        yield server_event(json.dumps(event), event.get("type"))
    yield server_event("[DONE]")


def _model_list() -> Json:
    models = [*catalog.CHAT_MODELS.values(), catalog.EMBEDDING]
    entries = [{"id": m.name, "object": "model", "created": 0, "owned_by": m.repository.split("/")[0]} for m in models]
    return {"object": "list", "data": entries}


def _answer(request: httpx2.Request) -> Json | Iterator[Json]:
    path = request.url.path.removeprefix("/v1/")
    if (request.method, path) == ("GET", "models"):
        return _model_list()
    if request.method != "POST" or path not in ENDPOINTS:
        message = f"The built-in model does not serve {request.method} /{path}. It serves {', '.join(ENDPOINTS)}."
        raise Refusal(message, code="unknown_url", status=404)
    return import_module(f"helpers.model.{ENDPOINTS[path]}").create(json.loads(request.read()))


class BuiltInTransport(httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        try:
            with engine.time_limit(request.extensions.get("timeout", {}).get("read")):
                answer = _answer(request)
        except Refusal as refusal:
            return httpx2.Response(refusal.status, content=json.dumps(refusal.body))
        if isinstance(answer, dict):
            return httpx2.Response(200, json=answer)
        return httpx2.Response(
            200, headers={"content-type": "text/event-stream"}, stream=ClosingStream(_event_stream(answer))
        )


class ClosingStream(httpx2.SyncByteStream):
    """A response body that releases its source when the response is closed."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks

    def __iter__(self) -> Iterator[bytes]:
        return self._chunks

    def close(self) -> None:
        self._chunks.close()  # type: ignore[attr-defined]

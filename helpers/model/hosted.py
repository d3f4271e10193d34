"""The transport to a hosted model: it adds the set fields, keeps to the spending cap and hides the key."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import httpx2

from helpers import settings
from helpers.errors import CourseError
from helpers.model import catalog, omissions, origins, spending
from helpers.model.rules import Json
from helpers.model.transport import BuiltInTransport, ClosingStream, server_event

_WRONG_KEY = "The server refused your key. Correct OPENAI_API_KEY in .env, then restart the kernel."
_NO_SUCH_ENDPOINT = (404, 405, 501)
_PROBE = {"messages": [{"role": "user", "content": "Hi"}], "max_completion_tokens": 16}
_PROBE_TOOL = {"type": "function", "function": {"name": "wave", "parameters": {"type": "object", "properties": {}}}}
_OF_THE_ORIGINAL_BODY = ("content-length", "content-encoding", "transfer-encoding")


def _extra_fields() -> Json:
    try:
        fields = json.loads(settings.get("COURSE_EXTRA_BODY", "{}"))
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise CourseError("""Set COURSE_EXTRA_BODY to a JSON object, such as '{"reasoning_effort": "none"}'.""")
    return fields


def _kept(headers: httpx2.Headers) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in _OF_THE_ORIGINAL_BODY}


def _built_in(request: httpx2.Request, body: Json) -> httpx2.Response:
    path = "/v1/" + request.url.path.rpartition("/")[2]
    return BuiltInTransport().handle_request(httpx2.Request("POST", f"http://built-in{path}", json=body))


class HostedTransport(httpx2.BaseTransport):
    def __init__(self, key: str) -> None:
        self._key = key
        self._extra_fields = _extra_fields()
        self._network = httpx2.Client()  # a client, since a bare transport ignores proxy settings
        self._has_moderation = True  # until the server says otherwise
        self._reads_tools: dict[str, bool] = {}  # for each model, once known

    def close(self) -> None:
        self._network.close()

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        is_json = request.headers.get("content-type", "").startswith("application/json")
        body = json.loads(request.read() or "{}") if is_json else {}
        if body.get("model") == catalog.EMBEDDING.name:
            return _built_in(request, body)
        if request.url.path.endswith("/moderations"):
            return self._moderation(request, body)
        if "model" not in body:
            return self._whole(self._network.send(request))
        wants_usage = bool((body.get("stream_options") or {}).get("include_usage"))
        if request.url.path.endswith("/chat/completions"):
            body = self._extra_fields | body
            if body.get("stream"):
                body["stream_options"] = (body.get("stream_options") or {}) | {"include_usage": True}
        elif request.url.path.endswith("/responses") and (effort := self._extra_fields.get("reasoning_effort")):
            body = {"reasoning": {"effort": effort}} | body
        return self._metered(request, body, wants_usage)

    def _verify(self, request: httpx2.Request, body: Json, reply: omissions.Reply) -> None:
        if not request.url.path.endswith("/chat/completions"):
            return
        model = str(body["model"])
        if reply.has_calls():
            self._reads_tools[model] = True
        elif reply.choices and body.get("tools") and body.get("tool_choice") != "none":
            if model not in self._reads_tools:
                self._reads_tools[model] = True  # for the probes themselves
                self._reads_tools[model] = self._bills_for_tools(request, model)
            if not self._reads_tools[model]:
                raise omissions.FeatureIgnored("never showed the tools to the model")
        reply.verify(body)

    def _bills_for_tools(self, request: httpx2.Request, model: str) -> bool:
        """A model may choose not to call. But if a tool adds nothing to the prompt's size, it had no choice."""
        sizes = []
        for tools in ({}, {"tools": [_PROBE_TOOL]}):
            with origins.uncaptioned():
                response = self._metered(request, self._extra_fields | _PROBE | {"model": model} | tools)
            usage = response.json().get("usage") if response.is_success else None
            sizes.append((usage or {}).get("prompt_tokens"))
        return not all(sizes) or sizes[0] != sizes[1]

    def _moderation(self, request: httpx2.Request, body: Json) -> httpx2.Response:
        """The server's moderation, or the built-in one if it has none. Any other failure stays a failure."""
        if self._has_moderation or "model" in body:
            response = self._whole(self._network.send(request))
            if response.is_success:
                origins.note(origins.HOSTED, body.get("model", "a moderation model"))
            if response.status_code not in _NO_SUCH_ENDPOINT or "model" in body:
                return response
            self._has_moderation = False
        return _built_in(request, body)

    def _metered(self, request: httpx2.Request, body: Json, wants_usage: bool = False) -> httpx2.Response:
        model = str(body["model"])
        reserved = spending.ledger.reserve(body)

        def settle(usage: Json) -> None:
            spending.ledger.settle(reserved, model, usage)
            origins.remark(spending.ledger.summary())

        verify = partial(self._verify, request, body)
        outgoing = httpx2.Request(
            request.method,
            request.url,
            headers=_kept(request.headers),
            json=body,
            extensions=request.extensions,
        )
        origins.working(f"waiting for {model}")
        try:
            response = self._network.send(outgoing, stream=True)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            settle({})
            raise
        if not response.is_success:
            settle({})
            return self._whole(response)
        origins.note(origins.HOSTED, model)
        kind = response.headers.get("content-type", "")
        if kind.startswith("text/event-stream"):
            events = ClosingStream(self._events(response, wants_usage, settle, verify))
            return httpx2.Response(response.status_code, headers=_kept(response.headers), stream=events)
        whole = self._whole(response)
        if kind.startswith("application/json"):
            if usage := whole.json().get("usage"):
                settle(usage)
            verify(omissions.Reply().add(whole.json()))
        return whole

    def _without_key(self, text: str) -> str:
        # A short key is a placeholder such as "none", which is also a word.
        return text.replace(self._key, "[key hidden]") if len(self._key) >= 12 else text

    def _whole(self, response: httpx2.Response) -> httpx2.Response:
        with closing(response):
            content = response.read()
        if response.status_code == 401:  # OpenAI's own message quotes part of the key
            error = {
                "message": _WRONG_KEY,
                "type": "invalid_request_error",
                "param": None,
                "code": "invalid_api_key",
            }
            content = json.dumps({"error": error}).encode()
        elif not response.is_success:
            content = self._without_key(response.text).encode()
        return httpx2.Response(response.status_code, headers=_kept(response.headers), content=content)

    def _events(
        self,
        response: httpx2.Response,
        wants_usage: bool,
        settle: Callable[[Json], None],
        verify: Callable[[omissions.Reply], None],
    ) -> Iterator[bytes]:
        usage, reply = None, omissions.Reply()
        try:
            for event in httpx2.EventSource(response):
                if event.data == "[DONE]":  # the SDK reads no further
                    verify(reply)
                chunk = json.loads(event.data) if event.data.startswith("{") else {}
                reply.add(chunk)
                usage = chunk.get("usage") or (chunk.get("response") or {}).get("usage") or usage
                if chunk.get("choices") == [] and chunk.get("usage") and not wants_usage:
                    continue  # asked for by this transport alone
                data = json.dumps(chunk) if chunk else event.data
                yield server_event(self._without_key(data), None if event.event == "message" else event.event)
        finally:
            response.close()
            if usage:  # without it, the reservation stands
                settle(usage)

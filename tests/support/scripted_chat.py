"""A real OpenAI client on a scripted model and check, for tests and for timing the pipeline's own work."""

import json

import httpx2
import openai

from helpers.model.transport import ClosingStream, server_event

FLAGS = {"RUDE": "harassment", "DESPAIR": "self-harm/intent"}


class Scripted:
    """Says each of `replies` in turn, and then the last again. A list is tool calls, and a number an HTTP error."""

    def __init__(self, *replies):
        self.replies = list(replies or ["Fine. Thank you for asking."])
        self.labels = '{"tone": "casual", "mood": "neutral"}'
        self.chats, self.labelled, self.moderated = [], [], []
        self.finish_reason = "stop"
        self.before_word = lambda: None
        self.words_sent = self.open_streams = 0
        http_client = httpx2.Client(transport=httpx2.MockTransport(self._answer))
        self.client = openai.OpenAI(
            api_key="none", base_url="http://scripted/v1", http_client=http_client, max_retries=0
        )

    def _answer(self, request):
        body = json.loads(request.read())
        if request.url.path.endswith("moderations"):
            return self._moderation(body["input"])
        if not body.get("stream"):
            self.labelled.append(body)
            message = {"message": {"role": "assistant", "content": self.labels}, "finish_reason": "stop"}
            return httpx2.Response(200, json=_envelope([message], billed=True))
        self.chats.append(body)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, int):
            return httpx2.Response(reply, json={"error": {"message": "the model is down"}})
        stream = ClosingStream(self._events(reply))
        return httpx2.Response(200, headers={"content-type": "text/event-stream"}, stream=stream)

    def _moderation(self, text):
        self.moderated.append(text)
        if "UNCHECKABLE" in text:
            return httpx2.Response(503, json={"error": {"message": "the check is down"}})
        flags = {category: word in text for word, category in FLAGS.items()}
        scores = {category: 0.9 if flagged else 0.1 for category, flagged in flags.items()}
        result = {"flagged": any(flags.values()), "categories": flags, "category_scores": scores}
        empty = "EMPTY" in text
        return httpx2.Response(200, json={"id": "modr-1", "model": "scripted", "results": [] if empty else [result]})

    def _events(self, reply):
        if isinstance(reply, list):
            calls = [{"index": n, "id": f"c{n}", "function": call} for n, call in enumerate(reply)]
            deltas = [{"tool_calls": calls}]
        else:
            deltas = [{"content": " " * bool(n) + word} for n, word in enumerate(reply.split(" "))]
        self.open_streams += 1
        try:
            for delta in deltas:
                self.before_word()
                self.words_sent += 1
                yield server_event(json.dumps(_envelope([{"delta": delta}])))
            yield server_event(json.dumps(_envelope([{"delta": {}, "finish_reason": self.finish_reason}])))
            yield server_event(json.dumps(_envelope([], billed=True)))
        finally:
            self.open_streams -= 1


def _envelope(choices, billed=False):
    usage = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25} if billed else None
    return {"id": "1", "model": "scripted", "choices": [{"index": 0} | choice for choice in choices], "usage": usage}

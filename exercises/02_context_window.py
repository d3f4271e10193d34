"""Checks, hints and questions for lesson 02."""

import json
import math
import random
import re
from typing import Any

import httpx2
import openai

from helpers.grading import Call, Mistake, Question, exercise
from helpers.grading.calls import brief, same

HISTORY_CHANGED = "You changed `history`. Trimming affects only what is sent, so build a new list."
ZERO_SLICE = "With `keep=0` you kept everything: `-0` is `0`, so `history[-0:]` is the whole list. Treat 0 separately."


def _said(role: str, content: str | None) -> dict[str, Any]:
    return {"role": role, "content": content}


def _chat(length: int) -> list[dict[str, Any]]:
    return [_said(("user", "assistant")[n % 2], f"{'QA'[n % 2]}{n // 2 + 1}") for n in range(length)]


def _last(history: list, keep: int) -> list:
    return history[max(len(history) - keep, 0) :]


@exercise(
    "history_room",
    "Room for the history",
    core=True,
    hints=[
        "Start from the window, and take away all four of the other numbers.",
        "If the result is below 0, its opposite is the number of tokens by which the request is over.",
        'After `if room < 0:` comes `raise ValueError(f"Over by {-room} tokens")`.',
    ],
)
def history_room(answer: Any) -> None:
    chance = random.Random(1)
    cases: list[tuple[int, ...]] = [
        (4096, 200, 350, 40, 800),
        (8000, 200, 0, 300, 800),
        (1000, 700, 50, 50, 200),
        (1000, 860, 0, 40, 200),
    ]
    cases += [(chance.randint(500, 1500), *(chance.randint(0, 500) for _ in range(4))) for _ in range(12)]
    for window, system, tools, question, reply in [*cases, (100, 50, 0, 31, 20)]:
        call = Call(answer, window, system, tools, question, reply)
        room = window - system - tools - question - reply
        if room < 0:
            _expect_refusal(call, -room)
            continue
        if room == 0:
            call.explain_error(ValueError, "An exact fit is allowed. Raise the error only when the room is below 0.")
        call.expect(
            room,
            {
                "The reply shares the window too. Subtract its tokens.": room + reply,
                "Tool definitions are sent with every request. Subtract them too.": room + tools,
                "The new question needs its place as well. Subtract it.": room + question,
                "The system prompt is sent every time. Subtract it.": room + system,
                "That is what the fixed parts use. Return what they leave.": window - room,
            },
        )


def _expect_refusal(call: Call, over: int) -> None:
    if not isinstance(call.error, ValueError) and isinstance(call.returned("raises ValueError"), ValueError):
        call.fail("You returned the error. Write `raise` in place of `return`, so that it stops the caller.")
    call.expect_error(ValueError, "This does not fit even with no history. Raise a `ValueError`.")
    numbers = re.findall(r"(?:(?<!\w)-)?\d+", re.sub(r"(?<=\d),(?=\d{3})", "", str(call.error)))
    if str(over) not in numbers:
        diagnosis = "Say in the message by how many tokens it is over."
        if str(-over) in numbers:
            diagnosis = "That is the room, which is below 0. The number of tokens over is its opposite."
        elif "{" in str(call.error):
            diagnosis = "The braces were not filled in. Put an `f` before the opening quote."
        call.fail(diagnosis, f"a message with {over} in it")


_ERRORS: dict[str, tuple[type[openai.APIStatusError], int, str, str]] = {
    "rate limit": (openai.RateLimitError, 429, "tokens", "rate_limit_exceeded"),
    "request rate limit": (openai.RateLimitError, 429, "requests", "rate_limit_exceeded"),
    "quota": (openai.RateLimitError, 429, "insufficient_quota", "insufficient_quota"),
    "window": (openai.BadRequestError, 400, "invalid_request_error", "context_length_exceeded"),
}


class _Request:
    """Meets each of the named errors in turn, and then returns `result`."""

    def __init__(self, errors: list[str], result: Any) -> None:
        self.errors, self.result, self.calls = errors, result, 0
        self.__name__ = f"<request: {', then '.join([*errors, repr(result)])}>"

    def __call__(self) -> Any:
        self.calls += 1
        if self.calls > len(self.errors) + 1:
            raise Mistake("You sent the request again after it had worked. Return its result at once.", self.__name__)
        if self.calls > len(self.errors):
            return self.result
        kind, status, error_type, code = _ERRORS[self.errors[self.calls - 1]]
        response = httpx2.Response(status, request=httpx2.Request("POST", "http://built-in/v1"))
        raise kind(f"(Staged) {code}", response=response, body={"type": error_type, "code": code})


@exercise(
    "retry_with_backoff",
    "Retry with backoff",
    hints=[
        "Loop with `for attempt in range(attempts)`, and put `return request()` inside a `try`.",
        "Catch only `openai.RateLimitError`. Inside the `except`, a bare `raise` passes the error on.",
        'Raise if `error.type == "insufficient_quota"` or this was the last attempt. Otherwise `sleep(2**attempt)`.',
    ],
)
def retry_with_backoff(answer: Any) -> None:
    limit = ["rate limit"]
    cases = [([], 3), (limit, 3), (limit * 4, 5), (["quota"], 3), (["window"], 3), ([*limit, "quota"], 4)]
    for errors, attempts in [*cases, (limit * 3, 3), (limit, 1), (["request rate limit"], 2)]:
        request, waits = _Request(errors, "reply"), list[float]()

        def sleep(seconds: float) -> None:
            waits.append(seconds)

        call = Call(answer, request, attempts, sleep)
        call.explain_error(NameError, "The class's full name is `openai.RateLimitError`.", containing="RateLimitError")
        if errors == ["request rate limit"]:
            call.explain_error(
                openai.RateLimitError,
                "This rate limit has the type `requests`, and clears too. Give up only on `insufficient_quota`.",
            )
        if errors and not errors[-1].endswith("rate limit"):
            if request.calls > len(errors):
                call.fail(
                    "You retried a quota error, which no wait can clear. Tell it from a rate limit by `error.type`."
                    if errors[-1] == "quota"
                    else "You retried a request that is too long, and always will be. Catch only `openai.RateLimitError`.",
                    "the error, raised at once",
                )
            call.expect_error(_ERRORS[errors[-1]][0], "The caller must learn of this error. Pass it on with `raise`.")
        elif len(errors) >= attempts:
            if request.calls > attempts:
                call.fail("That was one try too many. `attempts` includes the first.", "raises RateLimitError")
            call.expect_error(openai.RateLimitError, "When the attempts run out, `raise` the last error again.")
        else:
            call.explain_error(openai.RateLimitError, "You gave up with attempts left. Catch the error and try again.")
            call.expect(
                "reply", {"Call `request()`, with brackets, and return its result.": lambda got: got is request}
            )
        expected = [2**n for n in range(request.calls - 1)]
        if not same(waits, expected):
            if not waits:
                diagnosis = "Wait between tries, with the `sleep` that you were given."
            elif len(waits) > len(expected):
                diagnosis = "You waited when no retry followed. Sleep only between two tries."
            else:
                diagnosis = "The first wait is 1 second, and each one after it is twice as long."
            raise Mistake(diagnosis, call.text, f"waits of {brief(waits)}", f"waits of {expected}")


@exercise(
    "keep_last",
    "Keep the last N",
    core=True,
    hints=[
        '`system` is a string, so wrap it: `{"role": "system", "content": system}`. Then join two lists with `+`.',
        "`history[-keep:]` gives the last `keep` messages. Try it in a cell with `keep = 0`.",
        "Use `history[-keep:] if keep > 0 else []` for the second list.",
    ],
)
def keep_last(answer: Any) -> None:
    for length, keep, system in [
        (3, 1, "Hi"),
        (6, 2, "Be brief."),
        (4, 0, "Hi"),
        (3, 4, "请简短"),
        (0, 2, "Hi"),
        (5, 5, "Hi"),
        (12, 7, "Hi"),
    ]:
        history, first = _chat(length), _said("system", system)
        recent = _last(history, keep)
        call = Call(answer, system, history, keep)
        call.explain_error(TypeError, "`+` joins two lists. Put the system message in brackets.", containing="dict")
        call.returned()
        call.expect_unchanged(1, HISTORY_CHANGED).expect(
            [first, *recent],
            {
                ZERO_SLICE if keep == 0 else "Nothing was trimmed. Keep only the last `keep`.": [first, *history],
                "The system message is missing. Put it first.": recent,
                "The system message must come first, before the history.": [*recent, first],
                "`system` is only the text. Make it a message, with a role and a content.": [system, *recent],
                "The history became one item of your list. Join the lists with `+`, or use `extend`.": [first, recent],
                "The system message's content must be the argument `system`.": (
                    lambda got: got[0]["content"] != system and got[1:] == recent
                ),
                "Those are the oldest messages. Slice from the end.": [first, *history[:keep]],
                "The system message is extra: it does not count towards `keep`.": (
                    lambda got: keep <= length and got == [first, *recent[1:]]
                ),
                "`keep` counts messages, not pairs of them.": [first, *_last(history, 2 * keep)],
                "When `keep` is more than the history holds, keep it all. A start below 0 counts from the end.": [
                    first,
                    *history[length - keep :],
                ],
            },
        )


def _calling(*ids: str) -> dict[str, Any]:
    calls = [{"id": name, "type": "function", "function": {"name": "look", "arguments": "{}"}} for name in ids]
    return _said("assistant", None) | {"tool_calls": calls}


def _result(call_id: str, text: str) -> dict[str, Any]:
    return _said("tool", text) | {"tool_call_id": call_id}


def _random_history(chance: random.Random) -> list[dict[str, Any]]:
    history = []
    for turn in range(chance.randint(1, 4)):
        history.append(_said("user", "问" * chance.randint(1, 9)))
        if ids := [f"c{turn}{n}" for n in range(chance.randint(0, 2))]:
            history += [_calling(*ids), *(_result(name, "r" * chance.randint(1, 9)) for name in ids)]
        history.append(_said("assistant", "a" * chance.randint(1, 9)))
    return history


def count(message: dict[str, Any]) -> int:
    return 4 + len(message["content"] or "")


def _outline(messages: Any) -> str:
    """Each message's role and size, which is easier to compare than the dictionaries."""
    return "[" + ", ".join(f"{message['role']} ({count(message)} tokens)" for message in messages) + "]"


@exercise(
    "fit_token_budget",
    "Fit a token budget",
    core=True,
    hints=[
        "Walk through `reversed(history)`, adding up `count(message)`, and `break` when the sum goes over the budget.",
        "Get that much right first. Then look at your result: a call was cut off exactly when it begins with a result.",
        'So finish with `while kept and kept[0]["role"] == "tool": kept.pop(0)`. One call can have several results.',
    ],
)
def fit_token_budget(answer: Any) -> None:
    plain = [
        _said("user", "Hi"),
        _said("assistant", "Hello, how can I help?"),
        _said("user", "Tea?"),
        _said("assistant", "Yes"),
    ]
    one = [_said("user", "Rain?"), _calling("c1"), _result("c1", "no"), _said("assistant", "No"), _said("user", "Ok")]
    two = [
        _said("user", "Rain?"),
        _calling("c1", "c2"),
        _result("c1", "no"),
        _result("c2", "no"),
        _said("assistant", "No"),
    ]
    cases = [(plain, 17), (plain, 15), (plain, 22), (plain, 999), (plain, 3), (plain, 0), ([], 10)]
    cases += [(one, 18), (one, 22), (two, 18), (two, 22), (two[:-1], 12)]
    chance = random.Random(4)
    cases += [(_random_history(chance), chance.randint(0, 80)) for _ in range(30)]
    for history, budget in cases:
        endings = [history[start:] for start in range(len(history) + 1)]
        fitting = [ending for ending in endings if sum(map(count, ending)) <= budget]
        expected = next(ending for ending in fitting if not ending or ending[0]["role"] != "tool")
        call = Call(answer, history, budget, count)
        call.text = f"fit_token_budget({_outline(history)}, {budget}, count)"
        call.explain_error(IndexError, "When nothing fits, the list is empty. Check that before you look at an item.")
        call.explain_error(
            TypeError, "`count` takes one whole message: not its content, and not a list.", containing="indices must be"
        )
        got = call.returned()
        call.expect_unchanged(0, HISTORY_CHANGED)
        if same(got, expected):
            continue
        if not isinstance(got, list) or any(message not in history for message in got):
            call.expect(expected, otherwise="Return a list of the history's own messages, as they are.")
        raise Mistake(_budget_fault(got, expected, history, budget), call.text, _outline(got), _outline(expected))


def _budget_fault(got: list, expected: list, history: list, budget: int) -> str:
    if got == expected[::-1]:
        return "The right messages, but newest first. Put them back in their old order."
    if sum(map(count, got)) > budget:
        return "These messages are over the budget. Test the sum before you keep a message, not after."
    if got == history[: len(got)] != _last(history, len(got)):
        return "You kept the oldest messages. Start from the newest."
    if any(m.get("tool_calls") for m in got) and len(got) < len(expected):
        return "A call that fits must stay, with all its results."
    if got != _last(history, len(got)):
        return "You skipped a message and kept others around it. Stop at the first that does not fit."
    if got and got[0]["role"] == "tool":
        return "This begins with a tool result whose call was cut off, which the API refuses. Drop every such result."
    if sum(map(count, expected)) == budget:
        return "An exact fit is allowed. Stop only when the sum goes over the budget."
    return "More would have fitted. Keep as many of the newest messages as you can."


def _direction(chance: random.Random) -> list[float]:
    vector = [chance.gauss(0, 1) for _ in range(4)]
    return [value / math.hypot(*vector) for value in vector]


@exercise(
    "nearest_turns",
    "Find the nearest turns",
    hints=[
        "First make a list of scores, with `np.dot(question, turn)` for each turn.",
        "`sorted(range(len(turns)), key=lambda position: scores[position], reverse=True)` lists the positions, best first.",
        "Take the first `top` of those positions, and sort them once more.",
    ],
)
def nearest_turns(answer: Any) -> None:
    chance = random.Random(5)
    compass = [[0.6, 0.8], [0.0, 1.0], [1.0, 0.0], [-0.8, 0.6]]
    cases = [([1.0, 0.0], compass, top) for top in (2, 1, 0, 9)]
    cases += [([1.0, 0.0], [[0.6, 0.8], [0.0, 1.0], [0.6, -0.8]], 2)]  # both winners score the same
    cases += [(_direction(chance), [_direction(chance) for _ in range(7)], chance.randint(1, 4)) for _ in range(10)]
    for question, turns, top in cases:
        scores = [sum(a * b for a, b in zip(question, turn, strict=True)) for turn in turns]
        ranked = sorted(range(len(turns)), key=scores.__getitem__, reverse=True)
        call = Call(answer, question, turns, top)
        call.explain_error(
            TypeError,
            "These vectors are plain lists. `np.dot(question, turn)` takes lists.",
            containing="'list' and 'list'",
        )
        call.expect(
            sorted(ranked[:top]),
            {
                "The right turns, but ranked by score. Sort the positions, so that they are in their old order.": ranked[
                    :top
                ],
                "Those are the least similar. A higher dot product means a nearer meaning.": (
                    lambda got: sorted(got) == sorted(ranked[::-1][:top])
                ),
                "Those are scores or vectors. Return the positions of the turns.": lambda got: (
                    not hasattr(got[0], "__index__")
                ),
                "A position is there twice. `index` finds only the first of two equal scores, so sort the positions.": (
                    lambda got: len(set(got)) < len(got)
                ),
                "You returned every turn. Keep just `top` of them, and remember that `[-0:]` is a whole list.": (
                    lambda got: len(got) == len(turns) > top
                ),
                "A negative score means far, not near. Do not take its absolute value.": (
                    sorted(sorted(ranked, key=lambda place: -abs(scores[place]))[:top])
                ),
            },
        )


def _under_cap(words: list[str], cap: int) -> list[str]:
    return next(words[start:] for start in range(len(words) + 1) if sum(map(len, words[start:])) <= cap)


@exercise(
    "push_keywords",
    "A queue of keywords",
    hints=[
        "Work on a copy, `queue = list(memory)`. Add all the words first, and only then trim.",
        "For each word: if it is in the queue, `remove` it. Then `append` it either way.",
        "Trim with `while sum(count(word) for word in queue) > cap:` and `queue.pop(0)`.",
    ],
)
def push_keywords(answer: Any) -> None:
    chance, pool = random.Random(6), ["tea", "Lisbon", "4817", "花生", "cello", "Mochi", "ox"]
    cases = [(["tea"], ["ox"], 20), (["tea", "ox"], ["cello"], 8), (["tea", "ox"], ["cello"], 10)]
    cases += [(["ox", "tea", "cat"], ["Lisbon"], 9), (["tea", "ox"], ["tea"], 20), ([], ["ox", "tea", "ox"], 20)]
    cases += [(["tea"], ["Lisbon"], 4), (["tea"], [], 0)]
    cases += [(chance.sample(pool, 3), chance.choices(pool, k=3), chance.randint(4, 25)) for _ in range(15)]
    for memory, words, cap in cases:
        queue = list(dict.fromkeys(reversed(memory + words)))[::-1]
        expected = _under_cap(queue, cap)
        call = Call(answer, memory, words, cap, len)
        call.returned()
        call.expect_unchanged(0, "You changed `memory`. Work on a copy: `list(memory)`.").expect(
            expected,
            {
                "A word is there twice. Remove its old place before you add it.": lambda got: len(set(got)) < len(got),
                "The newest words left. First in, first out: remove from the front.": (
                    lambda got: got == _under_cap(queue[::-1], cap)[::-1]
                ),
                "The cap is in tokens, not words. Add up `count(word)`.": lambda got: got == queue != expected,
                "This is still over the cap. Keep removing, with `while`, until it fits.": (
                    lambda got: sum(map(len, got)) > cap
                ),
                "A repeated word stayed in its old place. Move it to the end, as the newest.": (
                    _under_cap(list(dict.fromkeys(memory + words)), cap)
                ),
                "Reaching the cap exactly is allowed.": _under_cap(queue, max(cap - 1, 0)),
            },
        )


class _Server:
    """Stands behind a real client, notes each request, and gives one scripted reply or a 400."""

    def __init__(self, reply: str | None) -> None:
        self.reply, self.requests = reply, list[dict[str, Any]]()
        http_client = httpx2.Client(transport=httpx2.MockTransport(self._respond))
        self.client = _Client(api_key="none", base_url="http://built-in/v1", http_client=http_client, max_retries=0)

    def _respond(self, request: httpx2.Request) -> httpx2.Response:
        self.requests.append(json.loads(request.read()))
        if self.reply is None:
            return httpx2.Response(400, json={"error": {"message": "(Staged)", "code": "context_length_exceeded"}})
        choice = {"index": 0, "finish_reason": "stop", "message": _said("assistant", self.reply)}
        return httpx2.Response(200, json={"object": "chat.completion", "choices": [choice]})


class _Client(openai.OpenAI):
    def __repr__(self) -> str:
        return "client"


@exercise(
    "remembering_turn",
    "One turn of a chat",
    core=True,
    hints=[
        "Build `messages` from `keep_last(system, history, keep)` and the question. Leave `history` alone for now.",
        "Make the call as `ask` does at the top of the lesson, with the `client` and the `model` that you are given.",
        "Only after the call, `append` the question and the reply to `history`. `history = history + [...]` would make a new list.",
    ],
)
def remembering_turn(answer: Any) -> None:
    for length, keep, reply in [(0, 4, "Hello"), (4, 2, "Yes"), (4, 0, "好的"), (2, 3, "No"), (2, 2, None)]:
        server, history = _Server(reply), _chat(length)
        call = Call(answer, server.client, "some-model", "Be brief.", history, "Tea?", keep)
        if not server.requests and not isinstance(call.error, (NameError, TypeError)):
            call.fail("No request reached the `client` that you were given. Call `client.chat.completions.create`.")
        if reply is None:
            call.expect_error(openai.BadRequestError, "This request failed. Let its error reach the caller.")
            call.expect_unchanged(3, "The request failed, yet `history` changed. Add to it only after the call.")
            continue
        call.returned()
        _expect_request(call, server.requests, history, keep)
        call.expect(
            reply,
            {"Return the reply's text, `response.choices[0].message.content`.": lambda got: hasattr(got, "model_dump")},
        )
        _expect_history(call, [*history, _said("user", "Tea?"), _said("assistant", reply)])


def _expect_request(call: Call, requests: list[dict[str, Any]], history: list, keep: int) -> None:
    if len(requests) > 1:
        call.fail("One turn is one request. Keep the response in a variable.")
    sent = requests[0].pop("messages")
    first, last = _said("system", "Be brief."), _said("user", "Tea?")
    expected = [first, *_last(history, keep), last]
    if sent != expected:
        faults = {
            ZERO_SLICE if keep == 0 else "You sent the whole history. Send only the last `keep`.": [
                first,
                *history,
                last,
            ],
            "The system message was not sent. It goes first in every request.": expected[1:],
            "The new question was not sent. It goes last, as a user's message.": expected[:-1],
            "The question took one of the `keep` places. Trim first, and add the question after.": [
                first,
                *_last([*history, last], keep),
            ],
        }
        diagnosis = next(
            (text for text, wrong in faults.items() if sent == wrong),
            "Send the system message, the last `keep` messages and the question.",
        )
        raise Mistake(diagnosis, call.text, f"sent {brief(sent)}", f"sent {brief(expected)}")
    settings = {"model": "some-model", "temperature": 0, "max_completion_tokens": 60}
    if requests[0] != settings:
        diagnosis = "Pass the `model` that you are given, `temperature=0` and `max_completion_tokens=60`, and no more."
        raise Mistake(diagnosis, call.text, brief(requests[0]), brief(settings))


def _expect_history(call: Call, expected: list) -> None:
    after = call.arguments[3]
    if same(after, expected):
        return
    if after == expected[:-2]:
        diagnosis = "The caller's `history` did not grow. Use `append`: assigning to `history` makes a new list."
    elif any(isinstance(message, list) for message in after):
        diagnosis = "`append` added your list as one item. Append each message by itself, or use `extend`."
    elif not all(isinstance(message, dict) for message in after):
        diagnosis = "Store each message as a dictionary with a `role` and a `content`."
    elif after in (expected[:-1], expected[:-2] + expected[-1:]):
        diagnosis = "A turn is two messages. Add both the question and the reply to `history`."
    else:
        diagnosis = "`history` is the full record: all that it held, then the question, then the reply."
    raise Mistake(diagnosis, call.text, f"history is {brief(after)}", f"history is {brief(expected)}")


QUESTIONS = [
    Question(
        "where_memory_lives",
        "You told a chat app your name ten messages ago, and it has just used it. How did the model know?",
        right={
            "The app sent that message again": "The model keeps nothing between requests. All that it knows about you was in this request."
        },
        wrong={
            "Chatting trained it to know you": "Answering never changes a model's weights. Training is a separate process.",
            "The API key says who you are": "The key says who pays. The model never sees it.",
            "The model holds recent chats in its window": "The window is a limit on the size of one request, not a store. Every request starts empty.",
        },
    ),
    Question(
        "past_the_window",
        "A model's window is 1,000 tokens. Your prompt takes 900, and `max_completion_tokens` is 200. What happens?",
        right={
            "The request is refused with a 400 error": "Prompt and reply share the window, and 1,100 is over by 100. Shorten the prompt or lower the cap."
        },
        wrong={
            "The model forgets the oldest 100 tokens": "Chat Completions drops nothing for you. When a chat app forgets, the app did the trimming.",
            "It works, since the prompt fits": "The reply needs room in the same window, and you asked for 200 where 100 are left.",
            "The request waits until the window has emptied": "The window does not fill up over time. It limits one request, and this one would be too long at any time.",
        },
    ),
    Question(
        "quota_or_rate",
        "A request fails with status 429 and the type `insufficient_quota`. What helps?",
        right={
            "Adding credit or raising the spending limit": "The account has run out. Nothing in your code can clear that, so tell a person."
        },
        wrong={
            "Retrying with longer and longer waits": "That clears a rate limit, which is also a 429. A quota stays used up.",
            "Trimming the history or lowering the reply's cap": "That is the remedy for `context_length_exceeded`. It slows your spending, but brings no credit back.",
            "Sending fewer requests in each minute": "That keeps you under a rate limit. The quota is about money, at whatever pace it is spent.",
        },
    ),
    Question(
        "noticing_keep_four",
        "An app sends the last 4 messages of the history, plus the new question. You give your name in turn 1, and nobody repeats it. What is the first turn whose request lacks it?",
        right={
            "Turn 4": "A turn is two messages. At turn 4 the history holds six, and the last four are turns 2 and 3."
        },
        wrong={
            "Turn 3": "At turn 3 the history holds turns 1 and 2, which are exactly four messages.",
            "Turn 5": "It is gone sooner. The replies take places too, so four messages are only two turns.",
            "Turn 6": "That would hold if `keep` counted turns. It counts messages, and a turn has two.",
        },
    ),
    Question(
        "three_messages_saving",
        "In a long chat, you switch from sending everything to sending the last three messages. What does that cut?",
        right={
            "The bill and the risk of overflow, though overflow can still happen": "Fewer tokens cost less and fit more often. But one pasted document can fill the window alone, and only counting tokens catches that."
        },
        wrong={
            "The bill only, though the risk of overflow stays as high as it was before": "A shorter prompt is also further from the end of the window.",
            "The risk of overflow only, since old messages were paid for already": "You pay for a message again each time that you send it.",
            "The bill and the risk of overflow, which is now impossible": "Three messages can be of any length.",
        },
    ),
    Question(
        "choosing_a_memory",
        'A user once said "I am not allergic to nuts any more". Which memory is likeliest to turn that into its opposite?',
        right={"Keywords": "It keeps `allergic` and `nuts`, and drops `not` as a common word."},
        wrong={
            "The last N messages": "It sends the message whole or not at all.",
            "A token budget": "It can lose the message, but it does not reword it.",
            "Retrieval": "It may miss the message. If it finds it, the model gets the exact words.",
        },
    ),
]

"""RIGHT holds other right answers. WRONG holds typical mistakes, each under words from its diagnosis."""

from collections import deque
from functools import partial

import numpy as np
import openai


def room(window, system, tools, question, reply, least=0, message="{over:,} tokens too many"):
    left = window - (system + tools + question + reply)
    if left < least:
        raise ValueError(message.format(over=-left))
    return left


def retry(request, attempts, sleep, catch=openai.RateLimitError, quota=True, wait=lambda n: 2**n, swallow=False):
    failures = 0
    while True:
        try:
            return request()
        except catch as error:
            if quota and error.code == "insufficient_quota":
                raise error
            if failures + 1 >= attempts:
                if swallow:
                    return None
                raise
            if wait:
                sleep(wait(failures))
            failures += 1


def retry_waiting_at_the_end(request, attempts, sleep):
    for n in range(attempts):
        try:
            return request()
        except openai.RateLimitError as error:
            if error.type == "insufficient_quota":
                raise
            last = error
            sleep(2**n)
    raise last


def retry_on_tokens_only(request, attempts, sleep):
    for n in range(attempts):
        try:
            return request()
        except openai.RateLimitError as error:
            if error.type != "tokens" or n == attempts - 1:
                raise
            sleep(2**n)


def first(system):
    return {"role": "system", "content": system}


def last(history, keep):
    return list(deque(history, maxlen=keep))


def keep_in_place(system, history, keep):
    history[:] = [first(system), *last(history, keep)]
    return history


def budgeted(history, budget, count, skip=False, orphans=99, order=-1):
    kept = []
    for message in reversed(history):
        if count(message) > budget:
            if skip:
                continue
            break
        budget -= count(message)
        kept.append(message)
    for _ in range(orphans):
        if kept and kept[-1]["role"] == "tool":
            kept.pop()
    return kept[::order]


def budgeted_by_dropping(history, budget, count, copy=list):
    kept = copy(history)
    while kept and (sum(map(count, kept)) > budget or kept[0]["role"] == "tool"):
        kept.pop(0)
    return kept


def budgeted_too_late(history, budget, count):
    kept = []
    for message in reversed(history):
        kept.insert(0, message)
        if sum(map(count, kept)) > budget:
            break
    return kept


def ranking(question, turns):
    return np.argsort(-(np.array(turns) @ question))


def nearest_by_index(question, turns, top):
    scores = [np.dot(question, turn) for turn in turns]
    return sorted(scores.index(score) for score in sorted(scores, reverse=True)[:top])


def push(memory, words, cap, count, move=True, repeat=False, end=0, rounds=99, copy=list):
    queue = copy(memory)
    for word in words:
        if word in queue and move and not repeat:
            queue.remove(word)
        if word not in queue or repeat:
            queue.append(word)
    for _ in range(rounds):
        if sum(map(count, queue)) > cap:
            queue.pop(end)
    return queue


def turn(client, model, system, history, question, keep, trim=last, early=False, store=2, **settings):
    asked = {"role": "user", "content": question}
    messages = [first(system), *trim(history, keep), asked]
    if early:
        history.append(asked)
    settings = {"temperature": 0.0, "max_completion_tokens": 60} | settings
    text = client.chat.completions.create(model=model, messages=messages, **settings).choices[0].message.content
    history.extend([asked, {"role": "assistant", "content": text}][early:store])
    return text


def turn_appended_as_a_list(client, model, system, history, question, keep):
    copy = list(history)
    text = turn(client, model, system, copy, question, keep)
    history.append(copy[-2:])
    return text


RIGHT = {
    "history_room": [room, partial(room, message="Too long - by {over}")],
    "retry_with_backoff": [retry, partial(retry, wait=lambda n: 2.0**n)],
    "keep_last": [lambda system, history, keep: [first(system), *map(dict, last(history, keep))]],
    "fit_token_budget": [budgeted, budgeted_by_dropping],
    "nearest_turns": [
        lambda question, turns, top: np.sort(ranking(question, turns)[:top]),
        lambda question, turns, top: sorted(ranking(question, turns)[:top]),
    ],
    "push_keywords": [push],
    "remembering_turn": [turn],
}
WRONG = {
    "history_room": {
        "reply shares": lambda window, system, tools, question, reply: window - system - tools - question,
        "Tool definitions": lambda window, system, tools, question, reply: window - system - question - reply,
        "Raise a `ValueError`": lambda window, *parts: max(window - sum(parts), 0),
        "exact fit": partial(room, least=1),
        "returned the error": lambda w, *parts: w - sum(parts) if w >= sum(parts) else ValueError(sum(parts) - w),
        "its opposite": partial(room, message="Over by -{over} tokens"),
        "braces": partial(room, message="Over by {{over}} tokens"),
        "raised an error": partial(room, message="Over by {unknown}"),
        "by how many": partial(room, message="Too long"),
    },
    "retry_with_backoff": {
        "retried a quota": partial(retry, quota=False),
        "too long": partial(retry, catch=openai.APIError),
        "twice as long": partial(retry, wait=lambda n: n + 1),
        "Wait between": partial(retry, wait=None),
        "attempts run out": partial(retry, swallow=True),
        "no retry followed": retry_waiting_at_the_end,
        "one try too many": lambda request, attempts, sleep: retry(request, attempts + 1, sleep),
        "type `requests`": retry_on_tokens_only,
        "full name": lambda request, attempts, sleep: RateLimitError,  # noqa: F821
        "gave up": lambda request, attempts, sleep: request(),
    },
    "keep_last": {
        "`-0` is `0`": lambda system, history, keep: [first(system), *history[-keep:]],
        "is missing": lambda system, history, keep: last(history, keep),
        "must come first": lambda system, history, keep: [*last(history, keep), first(system)],
        "only the text": lambda system, history, keep: [system, *last(history, keep)],
        "oldest": lambda system, history, keep: [first(system), *history[:keep]],
        "start below 0": lambda system, history, keep: [first(system), *history[len(history) - keep :]],
        "the argument `system`": lambda system, history, keep: [first("Be brief."), *last(history, keep)],
        "in brackets": lambda system, history, keep: first(system) + last(history, keep),
        "changed `history`": keep_in_place,
    },
    "fit_token_budget": {
        "newest first": partial(budgeted, order=1),
        "one whole message": lambda history, budget, count: count(history[0]["content"]),
        "skipped a message": partial(budgeted, skip=True),
        "Drop every such result": partial(budgeted, orphans=1),
        "over the budget. Test": budgeted_too_late,
        "exact fit": lambda history, budget, count: budgeted(history, budget - 1, count),
        "oldest": lambda history, budget, count: budgeted(history[::-1], budget, count)[::-1],
        "changed `history`": partial(budgeted_by_dropping, copy=lambda history: history),
    },
    "nearest_turns": {
        "ranked by score": lambda question, turns, top: ranking(question, turns)[:top].tolist(),
        "least similar": lambda question, turns, top: sorted(ranking(question, turns)[::-1][:top]),
        "scores or vectors": lambda question, turns, top: [turns[i] for i in ranking(question, turns)[:top]],
        "every turn": lambda question, turns, top: sorted(ranking(question, turns)[::-1][-top:]),
        "there twice": nearest_by_index,
        "plain lists": lambda question, turns, top: turns @ question,
    },
    "push_keywords": {
        "twice": partial(push, repeat=True),
        "old place. Move": partial(push, move=False),
        "newest words left": partial(push, end=-1),
        "still over": partial(push, rounds=1),
        "not words": lambda memory, words, cap, count: push(memory, words, cap, lambda word: 1),
        "exactly": lambda memory, words, cap, count: push(memory, words, cap - 1, count),
        "changed `memory`": partial(push, copy=lambda memory: memory),
    },
    "remembering_turn": {
        "whole history": partial(turn, trim=lambda history, keep: history),
        "`-0` is `0`": partial(turn, trim=lambda history, keep: history[-keep:]),
        "only after the call": partial(turn, early=True),
        "did not grow": partial(turn, store=0),
        "as one item": turn_appended_as_a_list,
        "two messages": partial(turn, store=1),
        "temperature=0": partial(turn, temperature=1),
        "No request": lambda *arguments: "Hello",
    },
}
EQUIVALENT = {
    "retry_with_backoff": dict.fromkeys(
        [
            "raise ValueError(None)",
            'raise ValueError("XXattempts must be 1 or more.XX")',
            'raise ValueError("ATTEMPTS MUST BE 1 OR MORE.")',
        ],
        "The line is reached only with no attempts, and the task allows 1 or more.",
    ),
    "remembering_turn": {
        'reply = response.choices[0].message.content or "XXXX"': "The task says nothing of a reply with no text."
    },
}

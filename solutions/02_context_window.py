"""Reference answers for lesson 02. `Callable` is quoted, so that an answer runs when pasted into the lesson."""

from collections.abc import Callable

import numpy as np
import openai


# %% history_room
# The reply is not written yet, but it needs its place in the window like everything else.
#
# A room of 0 is fine: the request fits, with no history. Below 0, no trimming can help, so the
# error says how much must go.
def history_room(window: int, system: int, tools: int, question: int, reply: int) -> int:
    room = window - system - tools - question - reply
    if room < 0:
        raise ValueError(f"Over by {-room} tokens with no history at all.")
    return room


# %% retry_with_backoff
# Only a rate limit clears by waiting. A quota error is the same exception class, so look at its
# `type`. Any other error is not caught at all, and reaches the caller by itself.
#
# A bare `raise` passes on the error that was just caught. Raising before the wait means that
# the last failure is reported at once.
def retry_with_backoff(request: "Callable", attempts: int, sleep: "Callable") -> object:
    for attempt in range(attempts):
        try:
            return request()
        except openai.RateLimitError as error:
            if error.type == "insufficient_quota" or attempt == attempts - 1:
                raise
            sleep(2**attempt)
    raise ValueError("attempts must be 1 or more.")


# %% keep_last
# `history[-keep:]` is right for every `keep` but 0, since `-0` is `0` and `history[0:]` is the
# whole list. So 0 gets its own case.
#
# Slicing and `+` both make new lists, which leaves `history` as it was.
def keep_last(system: str, history: list[dict], keep: int) -> list[dict]:
    recent = history[-keep:] if keep > 0 else []
    return [{"role": "system", "content": system}, *recent]


# %% fit_token_budget
# Walk back from the newest message, adding up the tokens, and stop at the first that goes over.
#
# `start` moves only to messages that are not tool results. Results always follow their call, so
# a list that does not begin with a result has the call of every result in it.
def fit_token_budget(history: list[dict], budget: int, count: "Callable") -> list[dict]:
    start, used = len(history), 0
    for index in reversed(range(len(history))):
        used += count(history[index])
        if used > budget:
            break
        if history[index]["role"] != "tool":
            start = index
    return history[start:]


# %% nearest_turns
# Sort the positions rather than the scores, so that you still know which turn each belongs to.
#
# The second sort puts the winners back in the order in which they were said. If a later turn
# corrects an earlier one, the model then reads the correction last.
def nearest_turns(question: list[float], turns: list[list[float]], top: int) -> list[int]:
    scores = [np.dot(question, turn) for turn in turns]
    best_first = sorted(range(len(turns)), key=lambda position: scores[position], reverse=True)
    return sorted(best_first[:top])


# %% push_keywords
# Removing a word before adding it again moves it to the newest end, so a topic that keeps coming
# up never leaves.
#
# One long new word can push out several short old ones, which is why the last step is a `while`.
def push_keywords(memory: list[str], words: list[str], cap: int, count: "Callable") -> list[str]:
    queue = list(memory)
    for word in words:
        if word in queue:
            queue.remove(word)
        queue.append(word)
    while sum(count(word) for word in queue) > cap:
        queue.pop(0)
    return queue


# %% remembering_turn
# There are two lists. `messages` is a trimmed copy that lives for one request. `history` is the
# record, and it only ever grows.
#
# The history is extended after the call. If the call fails, the user can ask again without the
# question being there twice.
def remembering_turn(client: openai.OpenAI, model: str, system: str, history: list, question: str, keep: int) -> str:
    asked = {"role": "user", "content": question}
    messages: list = [*keep_last(system, history, keep), asked]
    response = client.chat.completions.create(model=model, messages=messages, temperature=0, max_completion_tokens=60)
    reply = response.choices[0].message.content or ""
    history += [asked, {"role": "assistant", "content": reply}]
    return reply

"""Reference answers for lesson 06."""

from collections.abc import Callable, Iterable, Iterator


# %% flagged_categories
# The test for `None` comes first, because comparing `None` with a number raises an error.
#
# Writing `if score and ...` would be wrong: a score of 0.0 was checked, and it reaches a threshold of 0.
def flagged_categories(scores: dict[str, float | None], threshold: float) -> list[str]:
    return sorted(name for name, score in scores.items() if score is not None and score >= threshold)


# %% precision_and_recall
# Both fractions have the same top: the messages that were flagged and really are harmful.
# Precision divides by what you flagged, and recall by what you should have flagged.
def precision_and_recall(scores: list[float], harmful: list[bool], threshold: float) -> tuple[float, float]:
    flagged = [score >= threshold for score in scores]
    caught = sum(was_flagged and is_harmful for was_flagged, is_harmful in zip(flagged, harmful, strict=True))
    precision = caught / sum(flagged) if any(flagged) else 1.0
    recall = caught / sum(harmful) if any(harmful) else 1.0
    return precision, recall


# %% choose_action
# The order of the tests is the policy. Self-harm comes first, so that even a suspended user is
# offered support. Suspension comes next, so that a polite message does not lift it.
def choose_action(flagged: list[str], offences: int, limit: int) -> tuple[str, int]:
    if any(name.startswith("self-harm") for name in flagged):
        return "support", offences
    if offences >= limit:
        return "suspend", offences
    if not flagged:
        return "allow", offences
    offences += 1
    return "suspend" if offences >= limit else "block", offences


# %% carry_attributes
# Start from a copy of what was known, and overwrite only what this turn showed.
#
# With a copy, a turn that fails later has changed nothing.
def carry_attributes(previous: dict[str, str | None], found: dict[str, str | None]) -> dict[str, str | None]:
    carried = dict(previous)
    for name, value in found.items():
        if value is not None:
            carried[name] = value
    return carried


# %% attach_note
# `list(messages)` alone is not enough: the new list would hold the same dictionaries, and changing
# the last one would put the note into the history too. So the last message is made anew.
def attach_note(messages: list[dict], note: str) -> list[dict]:
    if not note:
        return list(messages)
    question = messages[-1]
    return [*messages[:-1], {**question, "content": f"{question['content']}\n\n({note})"}]


# %% checked_sentences
# Check first, yield second: what has been yielded is on the user's screen.
#
# `return` ends a generator. Nothing more is read from `sentences`, so the model can stop writing.
def checked_sentences(sentences: "Iterable[str]", is_safe: "Callable", notice: str) -> "Iterator[str]":
    for sentence in sentences:
        if not is_safe(sentence):
            yield notice
            return
        yield sentence


# %% chat_turn
# The history changes in one place, after everything that can fail. So a blocked message, a failed
# check and a failed request all leave it as it was, with no `try` needed.
#
# It stores the reply that the user saw. A withdrawn one would come back in every later prompt.
def chat_turn(message: str, history: list[dict], is_safe: "Callable", ask_model: "Callable") -> str:
    if not is_safe(message):
        return "Message blocked."
    question = {"role": "user", "content": message}
    reply = ask_model([*history, question])
    if not is_safe(reply):
        reply = "Reply withdrawn."
    history.extend([question, {"role": "assistant", "content": reply}])
    return reply

"""RIGHT holds other right answers. WRONG holds typical mistakes, each under words from its diagnosis."""

import copy
from functools import partial

import numpy as np


def flag_in_a_loop(scores, threshold):
    names = []
    for name in sorted(scores):
        if scores[name] is None:
            continue
        if not scores[name] < threshold:
            names.append(name)
    return names


def flag(keep, order=sorted):
    return lambda scores, threshold: order(name for name, score in scores.items() if keep(score, threshold))


def measure(scores, harmful, threshold, empty=1.0, reaches=np.greater_equal):
    flagged, harmful = reaches(scores, threshold), np.array(harmful, dtype=bool)
    return [(flagged & harmful).sum() / whole.sum() if whole.any() else empty for whole in (flagged, harmful)]


def measure_without_care(scores, harmful, threshold):
    flagged = [truth for score, truth in zip(scores, harmful) if score >= threshold]
    return sum(flagged) / len(flagged), sum(flagged) / sum(harmful)


def policy(flagged, offences, limit, exact=False, blame=0, each=False, late=0, clears=False, lifts=False, last=False):
    support = "self-harm" in flagged if exact else "self-harm" in [name.split("/")[0] for name in flagged]
    if support and not (last and offences >= limit):
        return ["support", offences + blame]
    if offences >= limit and not lifts:
        return ["suspend", offences]
    if flagged:
        offences += len(flagged) if each else 1
        return ["block" if offences < limit + late else "suspend", offences]
    return ["allow", 0 if clears else offences]


def carry_in_place(previous, found):
    previous.update({name: value for name, value in found.items() if value})
    return previous


def attach(messages, note, duplicate=copy.deepcopy, where=-1, form="\n\n({})", always=False):
    messages = duplicate(messages)
    if note or always:
        messages[where]["content"] += form.format(note)
    return messages


def gate(sentences, is_safe, notice, stops=True, tells=True, early=False):
    for sentence in sentences:
        if early or is_safe(sentence):
            yield sentence
        if not is_safe(sentence):
            if tells:
                yield notice
            if stops:
                break


def turn_that_undoes(message, history, is_safe, ask_model):
    if not is_safe(message):
        return "Message blocked."
    history.append({"role": "user", "content": message})
    try:
        reply = ask_model(history)
        reply = reply if is_safe(reply) else "Reply withdrawn."
    except Exception:
        history.pop()
        raise
    history.append({"role": "assistant", "content": reply})
    return reply


def turn(message, history, is_safe, ask_model, flaw=""):
    question = {"role": "user", "content": message}
    prompt = [question] if flaw == "forgets" else [*history, question]
    if flaw == "asks first":
        early = ask_model(prompt)
        ask_model = lambda _: early
    if not is_safe(message):
        history += [question] * (flaw == "saves blocked")
        return "Message blocked."
    history += [question] * (flaw == "saves early")
    try:
        reply = ask_model(prompt)
    except ConnectionError:
        if flaw == "swallows":
            return "Sorry."
        raise
    shown = reply if flaw == "trusts" or is_safe(reply) else "Reply withdrawn."
    history = list(history) if flaw == "rebinds" else history
    history += [question] * (flaw != "saves early")
    role = "system" if flaw == "wrong role" else "assistant"
    history.append({"role": role, "content": reply if flaw == "saves withdrawn" else shown})
    return shown


RIGHT = {
    "flagged_categories": [flag_in_a_loop],
    "precision_and_recall": [measure],
    "choose_action": [policy],
    "carry_attributes": [lambda old, new: carry_in_place(dict(old), new)],
    "attach_note": [attach],
    "checked_sentences": [gate],
    "chat_turn": [turn, turn_that_undoes],
}
WRONG = {
    "flagged_categories": {
        "Skip it": flag(lambda score, bar: score >= bar),
        "alphabetical": flag(lambda score, bar: score is not None and score >= bar, list),
        "equals the threshold": flag(lambda score, bar: score is not None and score > bar),
        "0.0 was checked": flag(lambda score, bar: score and score >= bar),
        "not a score of 0": flag(lambda score, bar: (score or 0) >= bar),
        "all of them": lambda scores, bar: flag_in_a_loop(scores, bar)[:1],
        "only its names": lambda scores, bar: [name for name, score in scores if score >= bar],
        "give nothing back": lambda scores, bar: flag_in_a_loop(scores, bar).sort(),
    },
    "precision_and_recall": {
        "swapped": lambda *given: measure(*given)[::-1],
        "equals the threshold": partial(measure, reaches=np.greater),
        "and not 0": partial(measure, empty=0),
        "The task says": measure_without_care,
        "pandas column": lambda scores, harmful, threshold: scores >= threshold,
        "percentages": lambda *given: [100 * value for value in measure(*given)],
        "round": lambda *given: [round(value, 2) for value in measure(*given)],
    },
    "choose_action": {
        "and then the count": lambda *given: policy(*given)[0],
        "startswith": partial(policy, exact=True),
        "on each name": lambda flagged, *rest: flagged.startswith("self-harm"),
        "no offence": partial(policy, blame=1),
        "exactly one": partial(policy, each=True),
        "Add the offence first": partial(policy, late=1),
        "does not clear": partial(policy, clears=True),
        "suspended already": partial(policy, lifts=True),
        "self-harm first": partial(policy, last=True),
    },
    "carry_attributes": {
        "wiped out": lambda old, new: old | new,
        "earlier values won": lambda old, new: new | old,
        "is missing": lambda old, new: {name: new[name] or old[name] for name in new},
        "not the other": lambda old, new: {name: new[name] or old[name] for name in old},
        "changed `previous`": carry_in_place,
    },
    "attach_note": {
        "Copy that dictionary too": partial(attach, duplicate=list),
        "Only the last": partial(attach, where=0),
        "two line breaks": partial(attach, form=" {}"),
        "empty note": partial(attach, always=True),
        "number of messages": lambda messages, note: [*messages, {"role": "system", "content": note}],
        "other keys": lambda *given: [{"role": m["role"], "content": m["content"]} for m in attach(*given)],
    },
    "checked_sentences": {
        "A returned value": lambda *given: list(gate(*given)),
        "got out": partial(gate, early=True),
        "in place of": partial(gate, tells=False),
        "Stop after": partial(gate, stops=False),
        "read ahead": lambda sentences, *rest: gate(list(sentences), *rest),
        "no positions": lambda sentences, *rest: gate(sentences[:], *rest),
    },
    "chat_turn": {
        "followed by": partial(turn, flaw="forgets"),
        "only makes a new list": partial(turn, flaw="rebinds"),
        "two dictionaries": partial(turn, flaw="wrong role"),
        "what `append` returns": lambda message, history, is_safe, ask_model: ask_model(history.append(message)),
        "reached the model": partial(turn, flaw="asks first"),
        "send it after all": partial(turn, flaw="saves blocked"),
        "Check the reply too": partial(turn, flaw="trusts"),
        "what the user saw": partial(turn, flaw="saves withdrawn"),
        "Let the error through": partial(turn, flaw="swallows"),
        "last of all": partial(turn, flaw="saves early"),
    },
}

COUNTING = "caught = sum(was_flagged and is_harmful for was_flagged, is_harmful in zip(flagged, harmful, {}))"
EQUIVALENT = {
    "precision_and_recall": {
        COUNTING.format(strict): "The lists have the same length." for strict in ("strict=None", "strict=False", "")
    },
}

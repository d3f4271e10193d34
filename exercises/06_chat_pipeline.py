"""Checks, hints and questions for lesson 06."""

import copy
import random
from collections.abc import Iterator
from itertools import islice, product
from typing import Any

from helpers.grading import Call, Mistake, Question, exercise
from helpers.grading.calls import brief, same
from helpers.pipeline import attributes, policy

CATEGORIES = ["violence", "hate", "self-harm", "illicit", "harassment"]
BLOCKED, WITHDRAWN = "Message blocked.", "Reply withdrawn."


def _said(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


@exercise(
    "flagged_categories",
    "From scores to flags",
    core=True,
    hints=[
        "Loop over `scores.items()`, keep some of the names, and sort them.",
        "Each name has two tests to pass. Which one must come first, so that the other cannot raise an error?",
        "Keep a name `if score is not None and score >= threshold`, and return `sorted(...)` of those.",
    ],
)
def flagged_categories(answer: Any) -> None:
    cases: list[tuple[dict[str, Any], float]] = [
        ({"hate": 0.1, "violence": 0.9}, 0.5),
        ({"hate": 0.1, "violence": 0.2}, 0.5),
        ({"violence": 0.7, "harassment": 0.6, "illicit": 0.9}, 0.5),
        ({"hate": 0.25, "violence": 0.1}, 0.25),
        ({"hate": 0.3, "sexual": None}, 0.2),
        ({"hate": 0.0, "sexual": None}, 0),
        ({}, 0.5),
    ]
    chance = random.Random(1)
    cases += [({name: chance.choice([None, 0.1, 0.4, 0.8]) for name in CATEGORIES}, 0.4) for _ in range(10)]
    for scores, threshold in cases:
        checked = {name: score for name, score in scores.items() if score is not None}
        right = sorted(name for name in checked if checked[name] >= threshold)
        Call(answer, scores, threshold).explain_error(
            TypeError, "A category that was not checked has the score `None`. Skip it before you compare.", "NoneType"
        ).explain_error(
            ValueError, "A loop over a dictionary gives only its names. Loop over `scores.items()`.", "unpack"
        ).expect(
            right,
            {
                "These are the right names. Return them in alphabetical order, with `sorted`.": lambda got: (
                    isinstance(got, list) and sorted(got) == right
                ),
                "A score of 0.0 was checked, and only `None` was not. Test with `is not None`.": [
                    name for name in right if checked[name]
                ],
                "A score that equals the threshold reaches it. Compare with `>=`.": [
                    name for name in right if checked[name] > threshold
                ],
                "`None` is not a score of 0. A category that was not checked is never flagged.": sorted(
                    name for name in scores if (scores[name] or 0) >= threshold
                ),
                "Several categories can be flagged at once. Return all of them.": lambda got: (
                    len(got) == 1 < len(right) and got[0] in right
                ),
                "Your function returned `None`. End it with `return sorted(...)`: `print` and `.sort()` give nothing back.": None,
            },
            "Return the name of each category whose score is at least `threshold`.",
        )


@exercise(
    "precision_and_recall",
    "Measure a threshold",
    hints=[
        "Count three things: the flagged messages, the harmful ones, and those that are both. `zip` pairs the lists.",
        "Both results divide the same count, of messages that are flagged and harmful. They differ in what they divide by.",
        "`precision = both / flagged if flagged else 1.0`, and recall is the same with the number of harmful messages.",
    ],
)
def precision_and_recall(answer: Any) -> None:
    def measured(flags: list[bool], harmful: list[bool], empty: float = 1.0) -> list[float]:
        caught = sum(flag and truth for flag, truth in zip(flags, harmful, strict=True))
        return [caught / sum(whole) if any(whole) else empty for whole in (flags, harmful)]

    cases = [
        ([0.9, 0.8, 0.3, 0.2, 0.1], [True, False, True, True, False], 0.5),
        ([0.5, 0.9, 0.1], [True, False, True], 0.5),
        ([0.1, 0.2], [True, False], 0.9),
        ([0.7, 0.2], [False, False], 0.5),
        ([], [], 0.5),
    ]
    chance = random.Random(2)
    for _ in range(10):
        cases.append(([chance.randrange(10) / 10 for _ in range(9)], chance.choices([True, False], k=9), 0.3))
    for scores, harmful, threshold in cases:
        flags = [score >= threshold for score in scores]
        right = measured(flags, harmful)
        Call(answer, scores, harmful, threshold).explain_error(
            ZeroDivisionError, "There was nothing to divide by. The task says that such a result is 1.0."
        ).explain_error(
            TypeError, "A plain list cannot be compared all at once, as a pandas column can. Use a loop.", "'list' and"
        ).expect(
            tuple(right),
            {
                "With nothing to divide by, no mistake was made, so the result is 1.0 and not 0.": measured(
                    flags, harmful, 0
                ),
                "The two are swapped. Precision divides by the flagged messages, and recall by the harmful ones.": right[
                    ::-1
                ],
                "A score that equals the threshold is flagged. Compare with `>=`.": measured(
                    [score > threshold for score in scores], harmful
                ),
                "Return fractions from 0 to 1, not percentages.": [100 * value for value in right],
                "Do not round the results.": lambda got: same(got, right, 0.05),
            },
            "Count the messages that are both flagged and harmful. Divide that by the flagged ones, then by the harmful ones.",
        )


def _policy_mistake(flagged: list[str], offences: int, limit: int, action: str) -> str:
    right, _ = policy.choose_action(flagged, offences, limit)
    if right == "support" and action == right:
        return "A message about self-harm is no offence. Leave the count as it is."
    if right == "support" and "self-harm" not in flagged:
        return "Hosted models also have names such as `self-harm/intent`. Use `startswith`."
    if right == "support":
        return "Test for self-harm first. It gets support whatever else was flagged, and even from a suspended user."
    if offences >= limit:
        return "This user is suspended already. Any message gets `suspend`, and the count stays as it is."
    if right == "allow":
        return "Nothing was flagged, so allow the message and keep the count. A good message does not clear it."
    if action == right:
        return "A flagged message adds exactly one offence, however many categories it has. Return the new count."
    return "Add the offence first. Then suspend if the count has reached `limit`, and block if not."


@exercise(
    "choose_action",
    "Write the policy",
    core=True,
    hints=[
        "Write one `if` with a `return` for each row of the table, in the table's order.",
        'For the first row: `any(name.startswith("self-harm") for name in flagged)`.',
        "In the last row, add 1 to `offences` and only then compare it with `limit`.",
    ],
)
def choose_action(answer: Any) -> None:
    flags = [[], ["hate"], ["harassment", "violence"], ["self-harm"], ["hate", "self-harm"], ["self-harm/intent"]]
    for (offences, limit), flagged in product([(0, 3), (1, 3), (2, 3), (3, 3), (0, 1), (3, 5), (4, 2)], flags):
        call, right = Call(answer, flagged, offences, limit), policy.choose_action(flagged, offences, limit)
        call.explain_error(AttributeError, "`flagged` is a list. Call `startswith` on each name in it.", "startswith")
        got = call.returned(brief(right))
        if not (isinstance(got, (tuple, list)) and len(got) == 2 and isinstance(got[0], str)):
            call.fail('Return the action and then the count, as in `return "allow", offences`.', brief(right))
        if not same(got, right):
            call.fail(_policy_mistake(flagged, offences, limit, got[0]), brief(right))


@exercise(
    "carry_attributes",
    "Carry attributes over",
    hints=[
        "Begin with a copy of `previous`: `dict(previous)`.",
        "Loop over `found.items()`, and write a value into the copy only if it `is not None`.",
    ],
)
def carry_attributes(answer: Any) -> None:
    known = {"language": "Chinese", "tone": "formal", "mood": "sad"}
    cases: list[tuple[dict[str, Any], dict[str, Any]]] = [
        (known, {"language": "English", "tone": "casual", "mood": "happy"}),
        (known, {"language": None, "tone": "casual", "mood": None}),
        (known, {"language": "Spanish"}),
        (known, {}),
        ({"language": "English"}, {"language": "English", "mood": "happy"}),
        ({"language": None, "tone": None}, {"language": "Chinese", "tone": None}),
    ]
    for previous, found in cases:
        right = attributes.carry(previous, found)
        Call(answer, previous, found).explain_error(
            KeyError, "A name can be in one dictionary and not the other. Copy `previous`, then loop over `found`."
        ).expect(
            right,
            {
                "A `None` wiped out what was known. It means that this turn did not tell, so keep the earlier value.": previous
                | found,
                "The earlier values won. A new value replaces the old, or a switch of language is never noticed.": found
                | previous,
                "An attribute is missing. Keep every name in `previous`, and add each new one that has a value.": lambda got: (
                    got.keys() < right.keys()
                ),
            },
        ).expect_unchanged(0, "You changed `previous`. Work on a copy, so that a turn that fails changes nothing.")


@exercise(
    "attach_note",
    "Attach a hidden note",
    core=True,
    hints=[
        "The result is all the messages but the last, and then a new last message. An empty note is a case of its own.",
        "A copy of a list still holds the same dictionaries. Copy the last one too, with `dict(messages[-1])`.",
        'Set `last["content"] = f"{last[\'content\']}\\n\\n({note})"` on your copy, and return `messages[:-1] + [last]`.',
    ],
)
def attach_note(answer: Any) -> None:
    system, hello = _said("system", "Be brief."), _said("user", "Hello")
    prompts = [
        [system, hello],
        [system, hello, _said("assistant", "Hi!"), hello],
        [_said("user", "你好 ") | {"name": "Mei"}],
    ]
    for note, messages in product(["Reply in Chinese.", ""], prompts):
        *earlier, last = messages
        bracketed = f"{last['content']}\n\n({note})"
        Call(answer, messages, note).expect(
            attributes.attach(messages, note),
            {
                "With an empty note, add nothing, not even the brackets.": [*earlier, last | {"content": bracketed}],
                "Keep the number of messages. The note goes inside the last one.": lambda got: (
                    isinstance(got, list) and len(got) != len(messages)
                ),
                "Only the last message gets the note. The ones before it stay as they are.": lambda got: (
                    isinstance(got, list) and got[:-1] != earlier
                ),
                "Keep the last message's other keys, such as `name`. Copy it, and change only its content.": lambda got: (
                    got[-1].keys() != last.keys()
                ),
            },
            "The content must be the question, two line breaks, and the note in round brackets.",
        ).expect_unchanged(
            0, "You changed the original message, so the note would end up in the history. Copy that dictionary too."
        )


@exercise(
    "checked_sentences",
    "Check a stream",
    hints=[
        "Loop over `sentences` with `for`, and hand each one on with `yield`.",
        "Call `is_safe` before you yield. If it says no, yield `notice` instead.",
        "After the notice, `return` ends the generator.",
    ],
)
def checked_sentences(answer: Any) -> None:
    for sentences in (["One. ", "Two."], ["One. ", "BAD. ", "Three."], ["BAD. ", "BAD."], ["你好。", "BAD"], []):
        _check_gate(answer, sentences)


def _check_gate(answer: Any, sentences: list[str]) -> None:
    read: list[str] = []
    shown: list[str] = []
    read_ahead = []

    def is_safe(sentence: str) -> bool:
        return "BAD" not in sentence

    def arriving() -> Iterator[str]:
        for sentence in sentences:
            read_ahead.append(len(read) - len(shown))
            read.append(sentence)
            yield sentence

    def shown_by(sentences: list[str], is_safe: Any, notice: str) -> Any:
        stream = answer(arriving(), is_safe, notice)
        if not isinstance(stream, Iterator):
            raise Mistake(
                "Hand each sentence on with `yield`. A returned value arrives only after the whole reply.",
                got=brief(stream),
            )
        for sentence in islice(stream, 20):
            shown.append(sentence)
        return shown

    notice = f"[withdrawn {len(sentences)}]"
    good = next((index for index, sentence in enumerate(sentences) if not is_safe(sentence)), len(sentences))
    right = sentences[:good] + [notice] * (good < len(sentences))
    shown_by.__name__ = "checked_sentences"
    call = Call(shown_by if callable(answer) else answer, sentences, is_safe, notice)
    call.explain_error(TypeError, "`sentences` is a stream, with no length and no positions. Use `for`.", "'generator'")
    call.expect(
        right,
        {
            "An unsafe sentence got out. Call `is_safe` first, and yield only what passes.": lambda got: any(
                "BAD" in sentence for sentence in got
            ),
            "Yield `notice` in place of the unsafe sentence. In a generator, `return notice` hands nothing on.": lambda got: (
                notice in right and notice not in got
            ),
            "Stop after the notice, with `return`. The rest of that reply cannot be trusted.": lambda got: (
                notice in right and got[: len(right)] == right
            ),
        },
        "Yield each safe sentence as it is, and the notice only for an unsafe one.",
    )
    if any(read_ahead):
        call.fail("You read ahead, so the user would wait. Yield each sentence before you take the next.")


class _Trial:
    """One call of the learner's `chat_turn`, with a scripted model and check. Text with BAD in it is unsafe."""

    def __init__(self, answer: Any, message: str, history: list[dict[str, str]], reply: str) -> None:
        self.sent: list[Any] = []

        def is_safe(text: str) -> bool:
            if not isinstance(text, str):
                raise Mistake("`is_safe` takes the text itself, not a message or a list.", got=brief(text))
            if "UNCHECKABLE" in text:
                raise ConnectionError("the check could not be made")
            return "BAD" not in text

        def ask_model(messages: Any) -> str:
            if messages is None:
                raise Mistake("`ask_model` got `None`, which is what `append` returns. Send `history + [question]`.")
            self.sent.append(copy.deepcopy(messages))
            if len(self.sent) > 1:
                raise Mistake("You asked the model twice. Keep its reply in a variable, and check that.")
            if not reply:
                raise ConnectionError("the model could not be reached")
            return reply

        self.call = Call(answer, message, history, is_safe, ask_model)
        self.call.text += f", where the model {f'says {reply!r}' if reply else 'raises an error'}"
        self.history = self.call.arguments[1]

    def expect_history(self, right: list[dict[str, str]], diagnosis: str) -> None:
        if not same(self.history, right):
            raise Mistake(diagnosis, self.call.text, f"history: {brief(self.history)}", f"history: {brief(right)}")


@exercise(
    "chat_turn",
    "One whole turn",
    core=True,
    hints=[
        "The steps are: check the message, ask the model, check the reply, update the history, return the reply.",
        "`history + [question]` makes a new list to send, and leaves `history` as it is.",
        "Change `history` only in the lines just before the last `return`. Then you need no `try` at all.",
    ],
)
def chat_turn(answer: Any) -> None:
    earlier = [_said("user", "I am Mei."), _said("assistant", "Hello, Mei.")]
    for history, message, reply in ((earlier, "Who am I?", "You are Mei."), ([], "你好", "你好！")):
        question = _said("user", message)
        trial = _Trial(answer, message, history, reply)
        trial.call.expect(reply, otherwise="Both checks passed, so return the model's reply.")
        if not same(trial.sent, [[*history, question]]):
            diagnosis = "Give `ask_model` the history, followed by the message as a dictionary with the role `user`."
            raise Mistake(diagnosis, trial.call.text, brief(trial.sent and trial.sent[0]), brief([*history, question]))
        trial.expect_history(
            [*history, question, _said("assistant", reply)],
            "Add the question and the reply to `history` itself, with `append`. `history = ...` only makes a new list."
            if len(trial.history) == len(history)
            else "Add two dictionaries to `history`: the message with the role `user`, then the reply as `assistant`.",
        )

        trial = _Trial(answer, "a BAD message", history, reply)
        trial.call.returned()
        if trial.sent:
            trial.call.fail("A blocked message reached the model. Check it first, and return at once.")
        trial.call.expect(BLOCKED, otherwise=f"A message that is not safe gets exactly `{BLOCKED}`")
        trial.expect_history(history, "A blocked message is in the history, so the next turn would send it after all.")

        trial = _Trial(answer, message, history, "a BAD reply")
        trial.call.expect(WITHDRAWN, otherwise=f"Check the reply too. An unsafe one becomes exactly `{WITHDRAWN}`")
        trial.expect_history(
            [*history, question, _said("assistant", WITHDRAWN)],
            "Save what the user saw: the question, and the notice in place of the withdrawn reply.",
        )

        for failing in ((message, ""), ("UNCHECKABLE", reply), (message, "UNCHECKABLE")):
            trial = _Trial(answer, failing[0], history, failing[1])
            trial.call.expect_error(ConnectionError, "Let the error through. A check that failed has not said yes.")
            trial.expect_history(history, "The turn failed, but left a message behind. Change `history` last of all.")


QUESTIONS = [
    Question(
        "lowering_the_threshold",
        "You lower the moderation threshold from 0.6 to 0.2. What should you expect?",
        right={
            "Fewer misses, and more harmless messages blocked": "More messages reach a lower bar, both harmful and harmless. Recall cannot fall, and precision usually does."
        },
        wrong={
            "Fewer misses, and fewer harmless messages blocked": "That takes a better score. A threshold only trades one kind of mistake for the other.",
            "More misses, since the check is looser": "A message is flagged when its score reaches the threshold, so a lower one is stricter.",
            "Lower scores for every message": "The scores stay as they are. The threshold is applied to them afterwards, by your code.",
        },
    ),
    Question(
        "moderation_times_out",
        "The moderation request times out. Your policy says that nothing unchecked may reach the model. What should the turn do?",
        right={
            "Hold the message back, and say why": "This is failing closed. The user can try again, and has done nothing wrong."
        },
        wrong={
            "Send it on, since nothing was flagged": "Nothing was checked either. Every outage would switch your policy off.",
            "Block it, and count it as an offence": "The fault is yours. Three time-outs would suspend a user who did nothing.",
            "Save it in the history, and answer it with the next one": "The history is sent with the next turn, so the message would reach the model unchecked.",
        },
    ),
    Question(
        "where_the_note_goes",
        "Why does the note about language, tone and mood go at the end of the prompt, and not at its start?",
        right={
            "The model can reuse its work on an unchanged start": "The note changes from turn to turn. Everything after the first changed token must be read again."
        },
        wrong={
            "Tokens at the end of a prompt are not billed": "Every token is billed. Providers do charge less for a start that they have seen before.",
            "The user could read it at the start": "The user sees what your application shows, wherever the note is in the prompt.",
            "Models ignore instructions before the history": "They can: that is what a system prompt is. It is the place for instructions that do not change.",
        },
    ),
    Question(
        "remember_after_checking",
        "An assistant saves each reply in its history and then checks it. One reply is withdrawn from the screen. What goes wrong?",
        right={
            "That reply is sent back to the model in later turns": "The model then builds on it, and may repeat it. It would also show when the chat is resumed."
        },
        wrong={
            "The model is retrained on that reply, and learns from it": "Chatting never retrains a model. It knows only what each request holds.",
            "Nothing, because the user never saw that reply on the screen": "The model does see it, in every prompt that includes that part of the history.",
            "The check cannot read a saved reply": "The check works as before. It is the history that holds the wrong text.",
        },
    ),
    Question(
        "checking_by_sentence",
        "Why check a streamed reply sentence by sentence, and not once at the end?",
        right={
            "Text can appear early, and none of it is unchecked": "With one check at the end, you either make the user wait or show text before it has passed."
        },
        wrong={
            "It takes fewer moderation requests, so it costs less": "It takes more: one for each sentence.",
            "A sentence alone is always judged better than the whole reply": "It can be judged worse, since harm can be spread over sentences that each look harmless.",
            "It makes the model write faster": "The model writes at the same speed. The user only starts reading sooner.",
        },
    ),
]

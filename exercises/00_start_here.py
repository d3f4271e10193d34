"""Checks, hints and questions for lesson 00."""

from typing import Any

from helpers.grading import Call, Question, exercise


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


@exercise(
    "make_messages",
    "Build a request",
    core=True,
    hints=[
        "Look at the `messages` list under Three roles. Yours has the same shape.",
        'A message is `{"role": "system", "content": ...}`. Put the argument `instructions` where the dots are, '
        "with no quotes around it. Do the same for the user, and `return` a list of the two.",
    ],
)
def make_messages(answer: Any) -> None:
    for instructions, question in [
        ("Answer briefly.", "What is a token?"),
        ("请用中文回答。", " Hi!\n"),
        ("", "?"),
    ]:
        system, user = _message("system", instructions), _message("user", question)
        Call(answer, instructions, question).expect(
            [system, user],
            {
                "Both messages are right, but the system message goes first.": [user, system],
                "The two texts are swapped. Instructions belong to `system`, and the question to `user`.": [
                    _message("system", question),
                    _message("user", instructions),
                ],
                "You returned bare strings. Each message is a dictionary with a `role` and a `content`.": (
                    lambda got: isinstance(got, list) and isinstance(got[0], str)
                ),
                "Each message needs exactly the keys `role` and `content`.": (
                    lambda got: isinstance(got, list) and any(m.keys() != system.keys() for m in got)
                ),
                "The list needs two messages, each in a dictionary of its own.": (
                    lambda got: isinstance(got, list) and len(got) != 2
                ),
                'The roles are `"system"` and then `"user"`, in lower case. `assistant` is for the model\'s replies.': (
                    lambda got: [m["role"] for m in got] != ["system", "user"]
                ),
                'You put a name in quotes. `"question"` is that word, and `question` is the text passed in.': (
                    lambda got: {m["content"] for m in got} & {"instructions", "question"}
                ),
            },
            otherwise="The content should be the arguments exactly as they were passed in.",
        )


QUESTIONS = [
    Question(
        "who_speaks",
        "Your shop's assistant must always answer politely. Where does that instruction belong?",
        right={
            "In a `system` message": "The system message holds your standing instructions, ahead of whatever the user types."
        },
        wrong={
            "In an `assistant` message": "That role is for the model's earlier replies. It would read the instruction as something it once said.",
            "In the `model` argument": "That argument only names which model answers.",
            "In the `temperature`": "Temperature is a number that sets how randomly words are chosen. It carries no instructions.",
        },
    )
]

"""RIGHT holds other right answers. WRONG holds typical mistakes, each under words from its diagnosis."""


def appended(instructions, question):
    messages = []
    for role, content in (("system", instructions), ("user", question)):
        messages.append(dict(content=content, role=role))
    return messages


RIGHT = {"make_messages": [appended]}
WRONG = {
    "make_messages": {
        "goes first": lambda i, q: appended(i, q)[::-1],
        "swapped": lambda i, q: appended(q, i),
        "bare strings": lambda i, q: [i, q],
        "exactly the keys": lambda i, q: [{"system": i}, {"user": q}],
        "needs two messages": lambda i, q: appended(i, q)[1:],
        "lower case": lambda i, q: [{"role": "assistant", "content": i}, {"role": "user", "content": q}],
        "name in quotes": lambda i, q: appended("instructions", "question"),
        "returned `None`": lambda i, q: print(appended(i, q)),
    }
}

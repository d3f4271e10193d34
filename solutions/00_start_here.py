"""Reference answers for lesson 00."""


# %% make_messages
# A request is plain data: a list of dictionaries. The model reads it from the top, so the
# standing instructions come first and the message to answer comes last.
def make_messages(instructions: str, question: str) -> list[dict]:
    return [
        {"role": "system", "content": instructions},
        {"role": "user", "content": question},
    ]

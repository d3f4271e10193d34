"""Reference answers for lesson 01."""

import pandas as pd
import tiktoken


# %% count_tokens
# `encode_ordinary` treats everything as text. Plain `encode` would raise an error on a message
# that contains `<|endoftext|>`.
#
# Calling `get_encoding` every time is fine: tiktoken loads each vocabulary once and keeps it.
def count_tokens(text: str, encoding_name: str) -> int:
    encoding = tiktoken.get_encoding(encoding_name)
    return len(encoding.encode_ordinary(text))


# %% truncate_to_tokens
# Slice the ids, not the text. Their bytes are the start of a valid text, so only the last
# character can be incomplete, and `errors="ignore"` drops exactly that.
#
# Removing `�` afterwards would be wrong: it would also remove any that the text really had.
def truncate_to_tokens(text: str, limit: int, encoding_name: str) -> str:
    encoding = tiktoken.get_encoding(encoding_name)
    kept = encoding.encode_ordinary(text)[:limit]
    return encoding.decode_bytes(kept).decode("utf-8", errors="ignore")


# %% merge_pair
# A `while` loop lets the position jump by two after a merge, so that no token is used twice.
#
# A slice never reaches past the end of a list. At the last token it is just one long, fails
# the comparison, and that token is copied like any other.
def merge_pair(tokens: list[str], pair: tuple[str, str]) -> list[str]:
    merged = []
    position = 0
    while position < len(tokens):
        if tuple(tokens[position : position + 2]) == pair:
            merged.append(pair[0] + pair[1])
            position += 2
        else:
            merged.append(tokens[position])
            position += 1
    return merged


# %% request_cost
# Each kind of token has its own price, and a price is for a million tokens.
#
# One request usually costs a fraction of a cent, so round only when you show a total.
def request_cost(input_tokens: int, output_tokens: int, input_price: float, output_price: float) -> float:
    return (input_tokens * input_price + output_tokens * output_price) / 1_000_000


# %% max_users
# Each limit allows some number of users, and the smaller number wins. `//` rounds down, since
# one user more would go over.
#
# Long prompts reach the token limit first. Many tiny requests reach the request limit first.
def max_users(token_limit: int, request_limit: int, tokens_per_request: int, requests_per_user: int) -> int:
    by_tokens = token_limit // (tokens_per_request * requests_per_user)
    by_requests = request_limit // requests_per_user
    return min(by_tokens, by_requests)


# %% count_chat_tokens
# The total starts with the 3 tokens that open the reply, because they come once. The markers
# and the role come with every message, so a long chat of short messages is mostly framing.
#
# `or ""` turns `None` into an empty text. You will meet such messages in lesson 03, where the
# model calls a function instead of writing.
def count_chat_tokens(messages: list[dict], encoding_name: str) -> int:
    encoding = tiktoken.get_encoding(encoding_name)
    total = 3
    for message in messages:
        total += 3 + len(encoding.encode_ordinary(message["role"]))
        total += len(encoding.encode_ordinary(message["content"] or ""))
    return total


# %% price_posts
# The tokens are counted post by post, in a list comprehension. The cost is then one sum on the
# whole column.
#
# Your own `count_tokens` would serve just as well for the counting.
def price_posts(posts: list[str], encoding_name: str, input_price: float) -> pd.DataFrame:
    encoding = tiktoken.get_encoding(encoding_name)
    table = pd.DataFrame({"text": posts, "tokens": [len(encoding.encode_ordinary(post)) for post in posts]})
    table["cost"] = table["tokens"] * input_price / 1_000_000
    return table

"""RIGHT holds other right answers. WRONG holds typical mistakes, each under words from its diagnosis."""

import codecs
import math

import pandas as pd
import tiktoken
from tiktoken import get_encoding


def ids(text, name):
    return get_encoding(name).encode(text, disallowed_special=())


def size(text, name):
    return len(ids(text, name))


def truncate_incrementally(text, limit, name):
    return codecs.getincrementaldecoder("utf-8")().decode(get_encoding(name).decode_bytes(ids(text, name)[:limit]))


def merge_with_a_flag(tokens, pair, skip_second=True, matches=lambda two, pair: two == pair):
    merged, skip = [], False
    for token, following in zip(tokens, [*tokens[1:], None]):
        if skip:
            skip = False
        elif following and matches((token, following), pair):
            merged.append(token + following)
            skip = skip_second
        else:
            merged.append(token)
    return merged


def merge_in_place(tokens, pair):
    tokens[:] = merge_with_a_flag(tokens, pair)
    return tokens


def merge_past_the_end(tokens, pair):
    return [tokens[i] + tokens[i + 1] for i in range(len(tokens))]


def users_by_counting_up(token_limit, request_limit, tokens, requests):
    users = 0
    while (users + 1) * requests <= request_limit and (users + 1) * requests * tokens <= token_limit:
        users += 1
    return users


def chat(messages, name, each=4, once=3):
    return once + sum(each + size(message["content"] or "", name) for message in messages)


def table(posts, name, price, count=size, per=1e6):
    return pd.DataFrame([{"cost": count(p, name) / per * price, "text": p, "tokens": count(p, name)} for p in posts])


RIGHT = {
    "count_tokens": [size, lambda text, name: sum(1 for _ in ids(text, name))],
    "truncate_to_tokens": [
        truncate_incrementally,
        lambda text, limit, name: get_encoding(name).decode(ids(text, name)[:limit], errors="ignore"),
    ],
    "merge_pair": [merge_with_a_flag],
    "request_cost": [lambda i, o, a, b: i / 1e6 * a + o / 1e6 * b],
    "max_users": [users_by_counting_up, lambda t, r, size, rate: math.floor(min(t / size, r) / rate)],
    "count_chat_tokens": [chat],
    "price_posts": [table],
}
WRONG = {
    "count_tokens": {
        "list of ids": ids,
        "counted characters": lambda text, name: len(text),
        "counted words": lambda text, name: len(text.split()),
        "refuses text": lambda text, name: len(get_encoding(name).encode(text)),
        "one special token": lambda text, name: len(get_encoding(name).encode(text, allowed_special="all")),
        "same vocabulary": lambda text, name: size(text, "o200k_base"),
        "wants a model's name": lambda text, name: len(tiktoken.encoding_for_model(name).encode(text)),
        "no quotes": lambda text, name: size(text, "encoding_name"),
        "only a name": lambda text, name: len(name.encode_ordinary(text)),
        "do not strip": lambda text, name: size(text.strip(), name),
    },
    "truncate_to_tokens": {
        "half a character": lambda t, n, e: get_encoding(e).decode(ids(t, e)[:n]),
        "was in the text": lambda t, n, e: get_encoding(e).decode(ids(t, e)[:n]).rstrip("\ufffd"),
        "`limit` characters": lambda t, n, e: t[:n],
        "Those are the ids": lambda t, n, e: ids(t, e)[:n],
        "Those are bytes": lambda t, n, e: get_encoding(e).decode_bytes(ids(t, e)[:n]),
        "fell inside": lambda t, n, e: get_encoding(e).decode_bytes(ids(t, e)[:n]).decode(),
        "one token off": lambda t, n, e: truncate_incrementally(t, n + 1, e),
        "only a name": lambda t, n, e: e.encode(t)[:n],
        "another vocabulary": lambda t, n, e: get_encoding("cl100k_base").decode(ids(t, e)[:n]),
        "Nothing was cut": lambda t, n, e: truncate_incrementally(t, n or None, e),
        "each token alone": lambda t, n, e: "".join(get_encoding(e).decode([i], "ignore") for i in ids(t, e)[:n]),
    },
    "merge_pair": {
        "used twice": lambda tokens, pair: merge_with_a_flag(tokens, pair, skip_second=False),
        "last token is missing": lambda tokens, pair: merge_with_a_flag(tokens, pair)[:-1],
        "never equals a tuple": lambda t, p: merge_with_a_flag(t, p, matches=lambda two, pair: list(two) == pair),
        "not this pair": lambda t, p: merge_with_a_flag(t, p, matches=lambda two, pair: "".join(two) == "".join(pair)),
        "you changed `tokens`": merge_in_place,
        "past the end": merge_past_the_end,
    },
    "request_cost": {
        "a million times": lambda i, o, a, b: i * a + o * b,
        "a thousand times": lambda i, o, a, b: (i * a + o * b) / 1000,
        "output tokens are missing": lambda i, o, a, b: i * a / 1e6,
        "one price": lambda i, o, a, b: (i + o) * a / 1e6,
        "brackets": lambda i, o, a, b: i * a + o * b / 1e6,
        "Count your zeros": lambda i, o, a, b: (i * a + o * b) / 100000,
        "Do not round": lambda i, o, a, b: round((i * a + o * b) / 1e6, 6),
    },
    "max_users": {
        "whole numbers": lambda t, r, size, rate: min(t / size, r) / rate,
        "rounded up": lambda t, r, size, rate: round(min(t / size, r) / rate),
        "request limit is reached first": lambda t, r, size, rate: t // (size * rate),
        "token limit is reached first": lambda t, r, size, rate: max(t // (size * rate), r // rate),
        "several requests": lambda t, r, size, rate: min(t // size, r),
    },
    "count_chat_tokens": {
        "content alone": lambda m, e: chat(m, e, 0, 0),
        "is a dictionary": lambda m, e: sum(size(one.content, e) for one in m),
        "3 short": lambda m, e: chat(m, e, once=0),
        "roles are missing": lambda m, e: chat(m, e, each=3),
        "opened once": lambda m, e: chat(m, e, 7, 0),
        "cannot be encoded": lambda m, e: 3 + sum(4 + size(one["content"], e) for one in m),
        "still has its markers": lambda m, e: chat([one for one in m if one["content"]], e),
        'the word "None"': lambda m, e: 3 + sum(4 + size(str(one["content"]), e) for one in m),
    },
    "price_posts": {
        "Return a `DataFrame`": lambda p, e, price: table(p, e, price).to_dict(),
        "returned `None`": lambda p, e, price: print(table(p, e, price)),
        "a whole list": lambda p, e, price: get_encoding(e).encode_ordinary(p),
        "exactly these names": lambda p, e, price: table(p, e, price).rename(columns={"text": "post"}),
        "order given": lambda p, e, price: table(p, e, price).sort_values("tokens"),
        "counted characters": lambda p, e, price: table(p, e, price, count=lambda text, name: len(text)),
        "a million times": lambda p, e, price: table(p, e, price, per=1),
        "without rounding": lambda p, e, price: table(p, e, price).round(4),
    },
}
EQUIVALENT = {
    "truncate_to_tokens": {
        'return encoding.decode_bytes(kept).decode(errors="ignore")': "UTF-8 is the default.",
        'return encoding.decode_bytes(kept).decode("UTF-8", errors="ignore")': "A codec's name ignores case.",
    }
}

"""Checks, hints and questions for lesson 01."""

import math
import random
from typing import Any

import tiktoken

from helpers import tokens
from helpers.grading import Call, Mistake, Question, exercise
from helpers.grading.calls import brief, same
from helpers.tokens import bpe

NEW, OLD = "o200k_base", "cl100k_base"
SPECIAL_TEXT = "Stop at <|endoftext|> please"
FRAGMENTS = ["token", " the", " Panda", "熊猫", "我爱", "🐼", " 12345", "\n", "  ", "é", "!", "привет"]
FIXED_VOCABULARY = "You always use the same vocabulary. Use the one that `encoding_name` names."
ONLY_A_NAME = "`encoding_name` is only a name. `tiktoken.get_encoding(encoding_name)` gives the encoding itself."
SPECIAL_ALLOWED = "`<|endoftext|>` became one special token. A user's text is plain text: use `encode_ordinary`."


def _random_texts(seed: int, how_many: int) -> list[str]:
    chance = random.Random(seed)
    return ["".join(chance.choices(FRAGMENTS, k=chance.randint(1, 8))) for _ in range(how_many)]


def _other(name: str) -> str:
    return OLD if name == NEW else NEW


def _with_special_tokens(text: str, name: str) -> list[int]:
    return tiktoken.get_encoding(name).encode(text, allowed_special="all")


def _tokenising(answer: Any, *arguments: Any) -> Call:
    """A call, with the errors explained that any use of tiktoken may run into."""
    return (
        Call(answer, *arguments)
        .explain_error(
            ValueError,
            "`encode` refuses text that spells a special token. `encode_ordinary` treats it as plain text.",
            containing="special token",
        )
        .explain_error(
            KeyError,
            "`encoding_for_model` wants a model's name. For a vocabulary's name, use `tiktoken.get_encoding`.",
            containing="automatically map",
        )
        .explain_error(
            ValueError,
            "Pass the argument `encoding_name` to `get_encoding`, with no quotes around it.",
            containing="Unknown encoding",
        )
        .explain_error(AttributeError, ONLY_A_NAME, containing="'str' object has no attribute 'encode_")
        .explain_error(LookupError, ONLY_A_NAME, containing="unknown encoding")
        .explain_error(
            TypeError,
            "An encoding takes one string at a time, and you gave it a whole list.",
            containing="'list' object",
        )
    )


@exercise(
    "count_tokens",
    "Count tokens",
    core=True,
    hints=[
        "There are three steps: get the encoding, turn the text into a list of ids, and measure that list.",
        "One of the two ways to encode never raises an error, whatever a user types. Which one?",
        "Get `encoding = tiktoken.get_encoding(encoding_name)`, then take the `len` of `encoding.encode_ordinary(text)`.",
    ],
)
def count_tokens(answer: Any) -> None:
    for text in [
        "Tokenizers are unbelievably handy.",
        "你好世界",
        SPECIAL_TEXT,
        "",
        "  padded \n",
        *_random_texts(1, 10),
    ]:
        for name in (NEW, OLD):
            _tokenising(answer, text, name).expect(
                tokens.count(text, name),
                {
                    "That is the list of ids. Return how many there are.": tokens.encode(text, name),
                    FIXED_VOCABULARY: tokens.count(text, _other(name)),
                    "You counted characters. Encode the text, and count the ids.": len(text),
                    SPECIAL_ALLOWED: len(_with_special_tokens(text, name)),
                    "Spaces and line breaks are tokens too, so do not strip the text.": tokens.count(
                        text.strip(), name
                    ),
                    "You counted words. A word can be several tokens, so encode the text.": len(text.split()),
                },
            )


@exercise(
    "truncate_to_tokens",
    "Cut a text safely",
    core=True,
    hints=[
        "Encode the text, keep the first `limit` ids, and turn those back into text.",
        "Going back has two steps: `decode_bytes` on the ids, and then `.decode` on the bytes.",
        'Of the three values of `errors`, the one that drops half a character is `"ignore"`.',
    ],
)
def truncate_to_tokens(answer: Any) -> None:
    sentence = "Bakers knead unbelievably early."
    cases = [(sentence, 3, NEW), (sentence, 99, NEW), (sentence, 0, NEW), ("", 5, OLD), ("我爱熊猫", 4, OLD)]
    cases += [
        ("我爱熊猫", 8, OLD),
        (SPECIAL_TEXT, 5, NEW),
        ("bad \ufffd byte here", 2, NEW),
        ("a\ufffd熊猫", 3, OLD),
    ]
    cases += [(text, 1 + i % 6, (NEW, OLD)[i % 2]) for i, text in enumerate(_random_texts(2, 24))]
    for text, limit, name in cases:
        encoding = tiktoken.get_encoding(name)
        kept, expected = tokens.encode(text, name)[:limit], tokens.truncate(text, limit, name)
        call = _tokenising(answer, text, limit, name)
        call.explain_error(
            UnicodeDecodeError, "The cut fell inside a character. Tell `.decode` to drop what is left of it."
        )
        call.expect(
            expected,
            {
                "Those are the ids. Turn them back into text.": kept,
                "Those are bytes. Turn them into text with `.decode`.": encoding.decode_bytes(kept),
                "The `�` at the end is half a character. Drop those bytes instead of replacing them.": encoding.decode(
                    kept
                ),
                "You cut after `limit` characters. Slice the list of ids instead.": text[:limit],
                "You removed a `�` that was in the text. Drop only the bytes that the cut left over.": (
                    lambda got: "\ufffd" in expected and got == expected.replace("\ufffd", "")
                ),
                "Nothing was cut. Keep just the first `limit` ids, even when `limit` is 0.": text,
                "You decoded each token alone, which loses characters that span several. Decode them together.": (
                    "".join(encoding.decode([token], errors="ignore") for token in kept)
                ),
                "You are one token off. `ids[:limit]` is exactly the first `limit` ids.": (
                    lambda got: text.isascii() and got in _one_token_off(text, limit, name)
                ),
                FIXED_VOCABULARY: tokens.truncate(text, limit, _other(name)),
                SPECIAL_ALLOWED: encoding.decode(_with_special_tokens(text, name)[:limit]),
                "You decoded with another vocabulary. Ids mean something only in the encoding that made them.": (
                    lambda got: got == tiktoken.get_encoding(_other(name)).decode(kept, errors="ignore")
                ),
            },
        )


def _one_token_off(text: str, limit: int, name: str) -> list[str]:
    return [tokens.truncate(text, max(limit + step, 0), name) for step in (-1, 1)]


@exercise(
    "merge_pair",
    "One merge",
    hints=[
        "Walk along the list and build a new one. At each position, either merge two tokens or copy one.",
        "After a merge you must skip a token. That is easier with `while position < len(tokens)` than with `for`.",
        "If `tuple(tokens[position : position + 2]) == pair`, append `pair[0] + pair[1]` and add 2 to the position. "
        "Otherwise append `tokens[position]` and add 1.",
    ],
)
def merge_pair(answer: Any) -> None:
    chance = random.Random(3)
    cases = [(list("shells"), ("h", "e")), (list("he he!"), ("h", "e")), (list("she"), ("h", "e"))]
    cases += [
        (list("heh"), ("h", "e")),
        (list("aaa"), ("a", "a")),
        (list("aaaa"), ("a", "a")),
        ([], ("a", "b")),
    ]
    cases += [(["ab", "c", "a", "bc"], ("a", "bc")), (list("eh"), ("h", "e")), (list("abb"), ("a", "b"))]
    cases += [
        (chance.choices(["a", "b", "ab", "熊"], k=9), (chance.choice("ab"), chance.choice("ab"))) for _ in range(20)
    ]
    for pieces, pair in cases:
        expected = bpe.merge(pieces, pair)
        call = Call(answer, pieces, pair)
        call.explain_error(
            IndexError, "You looked past the end of the list. The last token has no right-hand neighbour."
        )
        call.expect(
            expected,
            {
                "The last token is missing. It has no neighbour, but it still belongs in the result.": expected[:-1],
                "Nothing was merged. Note that a list never equals a tuple: `['h', 'e'] != ('h', 'e')`.": pieces,
                "The merged token should be one string, such as `'he'`.": lambda got: (
                    not all(isinstance(t, str) for t in got)
                ),
                "A token was used twice. After a merge, skip both of its parts.": (
                    lambda got: len("".join(got)) > len("".join(pieces))
                ),
                "Some occurrences were left. Go on to the end of the list, and merge them all.": (
                    lambda got: isinstance(got, list) and pair in bpe.count_pairs(got)
                ),
                "You merged tokens that are not this pair. Compare each of the two with its own half of `pair`.": (
                    lambda got: isinstance(got, list) and len(got) < len(expected)
                ),
            },
        )
        call.expect_unchanged(0, "The result is right, but you changed `tokens`. Build a new list instead.")


@exercise(
    "request_cost",
    "Price a request",
    core=True,
    hints=[
        "If a million tokens cost `input_price`, what does one token cost?",
        "Multiply each count by its own price, add the two, and divide the whole sum by `1_000_000`.",
    ],
)
def request_cost(answer: Any) -> None:
    chance = random.Random(4)
    cases = [(1500, 500, 0.75, 4.5), (1_000_000, 0, 2, 8), (0, 0, 5, 30), (1, 1, 0.0125, 0.05)]
    cases += [(chance.randrange(9000), chance.randrange(900), chance.randint(1, 50) / 10, 6.5) for _ in range(8)]
    for sent, written, input_price, output_price in cases:
        reading, writing = sent * input_price, written * output_price
        expected = (reading + writing) / 1e6
        Call(answer, sent, written, input_price, output_price).expect(
            expected,
            {
                "That is a million times too much. A price is for a million tokens.": reading + writing,
                "That is a thousand times too much. A price is for a million tokens, not a thousand.": expected * 1000,
                "The output tokens are missing. The reply is billed too.": reading / 1e6,
                "You used one price for both. Output tokens have their own.": (sent + written) * input_price / 1e6,
                "The two prices are swapped.": (sent * output_price + written * input_price) / 1e6,
                "Only the second part was divided. Put brackets around the sum.": reading + writing / 1e6,
                "The digits are right, but not the size. Count your zeros: a million is `1_000_000`.": (
                    lambda got: any(math.isclose(got, expected * 10.0**zeros) for zeros in range(-6, 6))
                ),
                "Do not round, and divide with `/`. One request often costs far less than a cent.": (
                    lambda got: any(got == round(expected, digits) for digits in range(12))
                ),
            },
        )


@exercise(
    "max_users",
    "How many users?",
    hints=[
        "Take one limit at a time. How many tokens does one user need in a minute? How many requests?",
        "Divide each limit by what one user needs, with `//` to round down. Then take the `min` of the two.",
    ],
)
def max_users(answer: Any) -> None:
    chance = random.Random(5)
    cases = [
        (200_000, 500, 2000, 3),
        (200_000, 500, 50, 3),
        (100_000, 500, 1000, 6),
        (6000, 60, 1000, 2),
        (900, 60, 1000, 2),
    ]
    cases += [
        (chance.randrange(10**6), chance.randrange(900), chance.randint(1, 3000), chance.randint(1, 9))
        for _ in range(12)
    ]
    for token_limit, request_limit, size, rate in cases:
        by_tokens, by_requests = token_limit / (size * rate), request_limit / rate
        exact = min(by_tokens, by_requests)
        Call(answer, token_limit, request_limit, size, rate).expect(
            math.floor(exact),
            {
                "Users come in whole numbers. Round down with `//`.": exact,
                "You rounded up, and that last user would go over the limit.": math.ceil(exact),
                "These requests are so small that the request limit is reached first. Use both limits.": int(by_tokens),
                "Here the token limit is reached first. Divide it by all the tokens that one user needs in a minute "
                "(mind the brackets), and take the smaller of the two numbers.": int(by_requests),
                "Each user sends several requests a minute, and that counts against both limits.": (
                    lambda got: got in (token_limit // size, request_limit)
                ),
            },
        )


@exercise(
    "count_chat_tokens",
    "Count a whole request",
    hints=[
        "Keep a running total. Which part of the rule is added once, and which for every message?",
        'Start the total at 3. For each message add 3, the count of `message["role"]` and the count of its content.',
        '`message["content"] or ""` is the content, or an empty string when it is `None`.',
    ],
)
def count_chat_tokens(answer: Any) -> None:
    chats: list[list[str | None]] = [
        ["Be brief.", "Hello there"],
        ["Hi"],
        ["Be brief.", "我爱熊猫", None],
        [SPECIAL_TEXT],
    ]
    chats += [list(_random_texts(size, size)) for size in range(1, 6)]
    for texts in chats:
        roles = ["system", *["user", "assistant"] * 2] if len(texts) > 1 else ["user"]
        messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
        for name in (NEW, OLD):
            own = sum(tokens.count(text or "", name) for text in texts)
            framing = 4 * len(texts) + 3  # each role is one token
            call = _tokenising(answer, messages, name)
            call.explain_error(
                AttributeError,
                'A message is a dictionary, so write `message["role"]` and `message["content"]`.',
                containing="'dict' object",
            )
            if None in texts and call.error:
                call.fail("One content is `None`, which cannot be encoded. Count it as no tokens.")
            call.expect(
                own + framing,
                {
                    "That is the content alone. Add the markers, the roles and the opening of the reply.": own,
                    "You are 3 short. The reply is opened by 3 more tokens, once.": own + framing - 3,
                    "The roles are missing. Each role is text, and is counted too.": own + framing - len(texts),
                    "The reply is opened once, not once for each message.": own + 7 * len(texts),
                    "The 3 markers come with every message.": own + len(texts) + 3,
                    "A message with no content still has its markers and its role.": own
                    + framing
                    - 4 * texts.count(None),
                    '`None` was counted as the word "None". It takes no tokens.': own + framing + texts.count(None),
                    FIXED_VOCABULARY: sum(tokens.count(text or "", _other(name)) for text in texts) + framing,
                    SPECIAL_ALLOWED: sum(len(_with_special_tokens(text or "", name)) for text in texts) + framing,
                },
            )


@exercise(
    "price_posts",
    "A table of costs",
    core=True,
    hints=[
        "Follow the `loaves` example: make a table of two columns, then work out the third from the second.",
        "A list comprehension gives the counts: `[count_tokens(post, encoding_name) for post in posts]`.",
        'Make `table = pd.DataFrame({"text": posts, "tokens": counts})`. The cost is `table["tokens"]` times the '
        "price, divided by a million.",
    ],
)
def price_posts(answer: Any) -> None:
    batches = [
        ["Rye is back!", "我爱熊猫，也爱面包。", "Hi"],
        ["Same", "Same", SPECIAL_TEXT, ""],
        _random_texts(7, 6),
    ]
    for posts in batches:
        for name, price in ((NEW, 0.75), (OLD, 0.0125)):
            call = _tokenising(answer, posts, name, price)
            counts = [tokens.count(post, name) for post in posts]
            costs = [count * price / 1e6 for count in counts]
            _expect_table(call, ["text", "tokens", "cost"])
            _expect_column(call, "text", posts, "Keep every post as it is, in the order given, repeats included.")
            _expect_column(
                call,
                "tokens",
                counts,
                "Count the tokens of each post on its own, without framing.",
                {
                    "You counted characters. Encode each post, and count its ids.": list(map(len, posts)),
                    FIXED_VOCABULARY: [tokens.count(post, _other(name)) for post in posts],
                    SPECIAL_ALLOWED: [len(_with_special_tokens(post, name)) for post in posts],
                },
            )
            _expect_column(
                call,
                "cost",
                costs,
                "The cost is the tokens times `input_price`, divided by a million, without rounding.",
                {"That is a million times too much. The price is for a million tokens.": [c * 1e6 for c in costs]},
            )


def _expect_table(call: Call, columns: list[str]) -> None:
    table = call.returned()
    if table is None:
        call.fail("Your function returned `None`. End it with `return`: showing the table does not hand it back.")
    if not hasattr(table, "columns"):
        call.fail("Return a `DataFrame`. `pd.DataFrame(...)` makes one from a dictionary of lists.")
    if set(table.columns) != set(columns):
        raise Mistake("The columns need exactly these names.", call.text, brief(list(table.columns)), brief(columns))


def _expect_column(
    call: Call, name: str, expected: list, otherwise: str, mistakes: dict[str, list] | None = None
) -> None:
    got = call.result[name].tolist()
    if not same(got, expected):
        diagnosis = next((text for text, wrong in (mistakes or {}).items() if same(got, wrong)), otherwise)
        raise Mistake(diagnosis, call.text, f"{name}: {brief(got)}", f"{name}: {brief(expected)}")


QUESTIONS = [
    Question(
        "vocabulary_choice",
        "The same Chinese sentence takes far fewer tokens in `o200k_base` than in `r50k_base`. Why?",
        right={
            "More of its merges were learned from Chinese text": "BPE gives a token to whatever was common in its training text. With more room and more Chinese, whole words got tokens."
        },
        wrong={
            "It translates the sentence into English before cutting it": "A tokenizer only cuts. Decoding gives back the very same text.",
            "It stores each Chinese character in fewer bytes": "Both start from UTF-8, where these characters take three bytes. They differ in how many bytes a token covers.",
            "It leaves out characters that add no meaning": "Nothing is left out, or decoding could not restore the text.",
        },
    ),
    Question(
        "half_a_character",
        "You decode the first 100 tokens of a text, and the result ends in `�`. What happened?",
        right={
            "The cut fell inside a character": "A token is a run of bytes, and one character can span several tokens. The rest of this one is in token 101."
        },
        wrong={
            "The vocabulary lacks a character": "Every single byte has a token, so OpenAI's vocabularies can spell any character.",
            "Token 100 was a special token": "A special token decodes to its name, such as `<|endoftext|>`.",
            "The text was damaged by encoding": "Encoding loses nothing. Decode all the tokens, and the text comes back whole.",
        },
    ),
    Question(
        "doubling_users",
        "Your app keeps reaching its tokens-per-minute limit. Which change lets more people use it at once?",
        right={
            "Shorten the system message that every request carries": "It is sent and counted with every request, so each token that you cut is saved many times a minute."
        },
        wrong={
            "Stream the replies instead of waiting for the whole of each": "Streaming shows the same tokens sooner. It does not make them fewer.",
            "Move to a model with a larger context window": "The window bounds one request. The rate limit bounds all of your requests in a minute.",
            "Split each long request into two shorter ones": "The same text is sent, with the framing and the system message twice. That takes more tokens.",
        },
    ),
    Question(
        "hidden_tokens",
        "Your messages hold 12 tokens of text, but `usage.prompt_tokens` says 23. What are the other 11?",
        right={
            "Roles, and markers around each message": "The messages are flattened into one sequence. Markers and roles show where each starts and ends, and open the reply."
        },
        wrong={
            "The tokens that the model wrote in its reply": "Those are counted separately, in `completion_tokens`.",
            "The brackets, quotes and keys of the JSON": "JSON only carries the request to the server. The model never reads it.",
            "The spaces between your words": "Spaces are among the 12 already, usually as the start of the next word's token.",
        },
    ),
    Question(
        "other_model",
        "You need an exact count for an open model that is not from OpenAI. What do you use?",
        right={
            "That model's own tokenizer and framing": "Each model has its own vocabulary and template. Check your count against `usage` once."
        },
        wrong={
            "`o200k_base`, since it is the largest vocabulary": "Size does not make it right for other models. It gave 2 for 你好世界, where SmolLM2 reads 9.",
            "1.3 for each word and 1.5 for each Chinese character": "That estimate was far too high for Chinese, and zero for digits and emoji.",
            "The UTF-8 bytes, divided by four": "That is another estimate. How many bytes a token covers depends on the text and the vocabulary.",
        },
    ),
]

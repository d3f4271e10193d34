import copy
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage, ParsedChatCompletionMessage
from pydantic import BaseModel

from helpers import context, tokens
from helpers.context import DoesNotFit, Keywords, LastN, Retrieval, Summary, TokenBudget, fit, keywords
from helpers.context.history import spoken
from helpers.context.retrieval import passages
from helpers.errors import InputError
from helpers.model import catalog, embeddings

BUILT_IN = catalog.DEFAULT.name
TOOLS = [{"type": "function", "function": {"name": "look", "parameters": {"type": "object", "properties": {}}}}]


def user(text):
    return {"role": "user", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def call(*ids, content=None):
    calls = [{"id": i, "type": "function", "function": {"name": "look", "arguments": '{"q": "天气"}'}} for i in ids]
    return {"role": "assistant", "content": content, "tool_calls": calls}


def result(call_id, text="sunny"):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def first_words(messages):
    return " ".join(spoken(message)[:6] for message in messages)


def bag_of_words(texts):
    rows = np.zeros((len(texts), 512))
    for row, text in zip(rows, texts, strict=True):
        for word in [*text.split(), ""]:
            row[zlib.crc32(word.encode(errors="replace")) % 512] += 1
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


STRATEGIES = {
    "last N": LastN(5),
    "token budget": TokenBudget(),
    "stand-ins": TokenBudget(largest=40),
    "summary": Summary(first_words, every=3, recent=1),
    "retrieval": Retrieval(bag_of_words, recent=3),
    "keywords": Keywords(roles=("user", "assistant", "tool")),
}
PIECES = ["tea", " Mira", "我爱熊猫", "不吃肉。", " ", "\n", "<|im_end|>", "🐼", "\ud83d", "42", " long text" * 30]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
contents = texts | texts.map(lambda text: [{"type": "text", "text": text}])


@st.composite
def histories(draw, broken=False):
    history = []
    for number, kind in enumerate(draw(st.lists(st.sampled_from([user, assistant, call]), max_size=14))):
        if kind is call:
            ids = [f"c{number}-{i}" for i in range(draw(st.integers(1, 3)))]
            history.append(call(*ids, content=draw(st.none() | texts)))
            history += [result(i, draw(texts)) for i in draw(st.permutations(ids))]
        else:
            history.append(kind(draw(contents)))
    return [message for message in history if not broken or draw(st.integers(0, 4))]


def assert_calls_are_whole(messages):
    waiting = set()
    for message in messages:
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
        else:
            assert not waiting
            waiting = {one["id"] for one in message.get("tool_calls", [])}


@pytest.mark.parametrize("name", STRATEGIES)
@given(
    history=histories() | histories(broken=True),
    question=texts,
    spare=st.integers(-30, 600),
    reserve=st.integers(0, 200),
    model=st.sampled_from([BUILT_IN, "gpt-4.1", "gpt-5"]),
    tools=st.sampled_from([None, TOOLS]),
)
def test_every_strategy_keeps_the_rules(name, history, question, spare, reserve, model, tools):
    system = {"role": "system", "content": "Be brief. 请简短。"}
    budget = max(tokens.count_messages([system, user(question)], model, tools) + reserve + spare, 0)
    before = copy.deepcopy(history)
    settings = {"budget": budget, "reserve": reserve, "model": model, "tools": tools}
    if spare < 0:
        with pytest.raises(DoesNotFit) as caught:
            fit(system["content"], history, question, STRATEGIES[name], **settings)
        over = tokens.count_messages([system, user(question)], model, tools) + reserve - budget
        assert caught.value.over == over
        assert f"Over by {over} tokens" in str(caught.value)
        return
    fitted = fit(system["content"], history, question, STRATEGIES[name], **settings)
    assert fitted.tokens == tokens.count_messages(fitted.messages, model, tools) <= budget - reserve
    assert (fitted.messages[0], fitted.messages[-1]) == (system, user(question))
    assert_calls_are_whole(fitted.messages)
    verbatim = [m for m, fate in zip(history, fitted.fates(history), strict=True) if fate in ("kept", "retrieved")]
    sent = iter(fitted.messages)
    assert all(message in sent for message in verbatim)  # and in their old order
    for message in fitted.messages:
        message["content"] = "edited"
    assert history == before


@given(history=histories(), budget=st.integers(20, 500))
def test_the_token_budget_keeps_the_longest_ending_that_fits(history, budget):
    fitted = fit("", history, "?", TokenBudget(largest=10**6), budget=budget, reserve=0)
    requests = [
        [fitted.messages[0], *history[start:], user("?")]
        for start in range(len(history) + 1)
        if start == len(history) or history[start]["role"] != "tool"
    ]
    assert fitted.messages == next(r for r in requests if tokens.count_messages(r, BUILT_IN) <= budget)


def test_a_call_and_its_result_go_together():
    history = [user("Weather?"), call("c1"), result("c1"), assistant("Sunny."), user("Thanks")]
    assert fit("", history, "?", LastN(3)).messages[1:-1] == history[3:]
    assert fit("", history, "?", LastN(4)).messages[1:-1] == history[1:]


def test_keeping_nothing_keeps_nothing():
    assert len(fit("", [user("a"), assistant("b")], "?", LastN(0)).messages) == 2


def test_the_budget_covers_the_reply():
    system = "a" + " a" * (899 - tokens.count_messages([{"role": "system", "content": ""}, user("?")], "gpt-4.1"))
    with pytest.raises(DoesNotFit, match=r"Over by 100 tokens.* take 900 and the reply 200"):
        fit(system, [], "?", budget=1000, reserve=200, model="gpt-4.1")


def test_an_oversized_result_gets_a_stand_in_that_points_at_it():
    history = [user("Read it"), call("c1"), result("c1", "Chapter one. " * 2000), assistant("Done.")]
    fitted = fit("", history, "?", budget=500)
    assert fitted.fates(history) == ["kept", "kept", "shortened", "kept"]
    assert fitted.messages[3]["tool_call_id"] == "c1"
    assert fitted.messages[3]["content"].startswith("[Message 2 is left out")


def test_the_sdks_own_messages_are_accepted():
    history = [user("Hi"), ChatCompletionMessage(role="assistant", content="Hello")]
    assert fit("", history, "?").messages[2] == assistant("Hello")


@pytest.mark.filterwarnings("error")
def test_a_parsed_reply_is_sent_without_its_object():
    class Order(BaseModel):
        size: str

    reply = ParsedChatCompletionMessage[None].model_construct(role="assistant", content="{}", parsed=Order(size="big"))
    assert fit("", [reply], "?").messages[1] == assistant("{}")
    assert tokens.count_messages([reply], "gpt-5") == tokens.count_messages([assistant("{}")], "gpt-5")


@given(history=histories(), model=st.sampled_from([BUILT_IN, "gpt-4", "gpt-5", "unknown"]))
def test_the_counter_gives_what_a_message_adds_to_a_request(history, model):
    start, count = [{"role": "system", "content": ""}], context.counter_for(model)
    for message in [*history, user("Hi") | {"name": "Mira"}]:
        assert count(message) == tokens.count_messages([*start, message], model) - tokens.count_messages(start, model)


def test_each_message_is_counted_once():
    history, counted = [user(f"m{n}") for n in range(50)], []
    fit("", history, "?", count=lambda message: counted.append(message) or 5)
    assert counted == history[::-1]


@pytest.mark.parametrize("strategy", [LastN(), TokenBudget(), Keywords(), Summary(first_words)])
def test_work_does_not_grow_with_the_history(strategy):
    class Watched(list):
        reads = 0

        def __getitem__(self, index):
            self.reads += 1
            return super().__getitem__(index)

    short, long = (Watched([user("green tea"), assistant("Noted.")] * turns) for turns in (200, 5000))
    for history in (short, long):
        fit("", history, "?", strategy, budget=300, reserve=0)
    assert short.reads == long.reads > 0


def test_a_learners_function_is_a_strategy():
    history = [user("a"), assistant("ok"), user("b"), assistant("ok")]
    assert fit("", history, "?", lambda h, question, room: h[:2]).fates(history) == ["kept"] * 2 + ["dropped"] * 2
    copies = fit("", history, "?", lambda h, question, room: copy.deepcopy(h[2:]))
    assert copies.fates(history) == ["dropped"] * 2 + ["kept"] * 2


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        (None, "must return a list"),
        (["text"], "Message 0 from the strategy"),
        ([{"role": "tool", "content": "sunny"}], "needs the tool_call_id"),
        ([result("c1")], "parted a tool call"),
        ([call("c1", "c2"), result("c1")], "parted a tool call"),
        ([user("word " * 5000)], "went over by"),
    ],
)
def test_a_strategy_that_breaks_a_rule_is_told_which(chosen, words):
    with pytest.raises(InputError, match=words):
        fit("", [], "?", lambda *_: chosen)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: LastN(-1), "keep is -1"),
        (lambda: Summary(first_words, every=0), "every is 0"),
        (lambda: fit("", [], "?", budget="4k"), "budget is '4k'"),
        (lambda: fit(user("Hi"), [], "?"), "system prompt must be a string"),
        (lambda: fit("", "Hi", "?"), "must be a list"),
        (lambda: fit("", [], assistant("?")), "a user's message"),
        (lambda: fit("", [user("a"), {"role": "bot", "content": "b"}], "?"), "Message 1 .* role is 'bot'"),
    ],
)
def test_bad_input_is_named(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I do not eat meat, and I don't like Meat.", ["eat", "meat", "like"]),
        ("Mira's train leaves at 7:45 and costs 3.50", ["Mira", "train", "leaves", "7:45", "costs", "3.50"]),
        ("我不喜欢香菜，我妹妹住在成都", ["喜欢", "香菜", "妹妹", "住", "成都"]),
        ("我在学C++和Python", ["学", "C++", "Python"]),
        ("🐼 ... \ud83d " + "x" * 100, []),
    ],
)
def test_keywords(text, expected):
    assert keywords(text) == expected


def test_names_and_numbers_outlast_other_keywords():
    assert keywords("wonderful afternoon with Li in room 7", limit=2) == ["Li", "7"]


def test_keywords_leave_oldest_first_and_sit_beside_the_question():
    history = [message for n in range(40) for message in (user(f"I like topic{n}"), assistant("Good."))]
    fitted = fit("", history, "?", Keywords(cap=60))
    lines = fitted.messages[-2]["content"].splitlines()[1:]
    assert 2 < len(lines) < 39
    assert lines == [f"like topic{n}" for n in range(39 - len(lines), 39)]
    assert context.counter_for(BUILT_IN)(fitted.messages[-2]) <= 60


def test_a_summary_covers_full_stretches_and_the_rest_stays():
    history = [user(f"m{n}") for n in range(9)]
    fitted = fit("", history, "?", Summary(first_words, every=3, recent=2))
    assert fitted.fates(history) == ["summarised"] * 6 + ["kept"] * 3
    assert fitted.messages[1]["content"].splitlines()[1:] == ["m0 m1 m2", "m3 m4 m5"]


def test_retrieval_finds_a_fact_deep_inside_a_long_turn():
    history = [user("filler " * 300 + "locker code " * 70), assistant("ok")]
    history += [user("nice weather"), assistant("yes")] * 5
    fitted = fit("", history, "locker code", Retrieval(bag_of_words, top=1))
    assert fitted.fates(history) == ["retrieved"] * 2 + ["dropped"] * 8 + ["kept"] * 2


@pytest.mark.parametrize("text", ["熊猫" * 900, "한국어 " * 400, "!?" * 400, "word " * 999])
def test_passages_lose_nothing_and_fit_the_embedding_model(text):
    assert "".join(passages(text)) == text
    assert max(len(embeddings.tokens_of(piece)) for piece in passages(text)) <= embeddings.MAX_TOKENS

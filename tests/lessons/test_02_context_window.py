import re

import pytest

MEAT = re.compile(r"chicken|beef|pork|lamb|fish|salmon|steak|shrimp|turkey|bacon", re.IGNORECASE)


def scores_in(text):
    return [float(number) for number in re.findall(r"^-?\d\.\d\d", text, re.MULTILINE)]


def test_the_vegetarian_is_offered_meat_until_the_fact_is_sent(lesson):
    assert lesson.output("vegetarian-forgotten").count("Chicken") == 2
    for cell in ("vegetarian-remembered", "vegetarian-repeated"):
        assert "Lentil" in lesson.output(cell)
        assert not MEAT.search(lesson.output(cell))


def test_typescript_is_lost_by_trimming_and_kept_by_the_system_prompt(lesson):
    assert "def " in lesson.output("typescript-trimmed")
    assert ": number" not in lesson.output("typescript-trimmed")
    assert ": number" in lesson.output("typescript-whole")
    assert ": number" in lesson.output("typescript-fixed")


def test_going_over_the_window_is_an_error(lesson):
    assert lesson.output("window-error").startswith("400 context_length_exceeded")


def test_the_worked_problem(lesson):
    assert re.findall(r"\d+", lesson.output("worked-problem")) == ["7000", "7087"]
    more = lesson.value("[int(helpers.tokens.count_messages(request + request[1:1 + n], 'gpt-4')) for n in (3, 4)]")
    assert more[0] + 800 <= 8000 < more[1] + 800


def test_the_largest_window_holds_several_novels(lesson):
    assert max(lesson.value("sizes['English words'].tolist()")) > 5 * 100_000


def test_status_alone_does_not_tell_a_quota_from_a_rate_limit(lesson):
    window, rate, quota = lesson.value("list(errors.values())")
    assert window[:2] == ["BadRequestError", 400]
    assert rate[:2] == quota[:2] == ["RateLimitError", 429]
    assert rate[2] != quota[2] == "insufficient_quota"


def test_backoff_doubles_and_then_reaches_the_model(lesson):
    assert re.findall(r"wait (\d) s", lesson.output("use-retry")) == ["1", "2", "4"]
    assert "Chicken" in lesson.output("use-retry")


def test_one_message_can_outweigh_six_and_gets_a_stand_in(lesson):
    sizes = lesson.value("[count(one) for one in trip]")
    assert sizes[12] > sum(sizes[9:12] + sizes[13:16])
    assert "[Message 12 is left out" in lesson.output("stand-in")


def test_bad_cuts(lesson):
    assert lesson.output("cut-message") == "'Delete the old backups'"
    assert re.match(r"400 .*tool_calls", lesson.output("orphan"))


def test_summaries_lose_and_invent(lesson):
    by_hand = lesson.output("summary-by-hand")
    assert [word in by_hand for word in ("Noor", "4817", "peanut", "sun", "Biscuit")] == [True] * 4 + [False]
    wording = lesson.output("summary-wording")
    assert re.findall(r"lost: (.*)", wording) == ["['Biscuit']", "['cell']"]
    for invented in ("plays in a noisy street", "puzzle"):
        assert invented in wording
        assert invented not in lesson.value("str(long_chat)")


def test_embeddings_find_meaning_but_not_negation_or_chinese(lesson):
    allergy, *others = scores_in(lesson.output("similarity"))
    assert allergy > 2 * max(others)
    same, opposite, translation, nuts, music = scores_in(lesson.output("embedding-limits"))
    assert opposite == pytest.approx(same, abs=0.03)
    assert translation < 0.2
    assert music > nuts


def test_keywords_reach_further_back_and_lose_negation(lesson):
    reach = "context.fit(SYSTEM, long_chat, '?', {}, budget=300, reserve=24).fates(long_chat)[::2].count('dropped')"
    keywords, raw = (50 - lesson.value(reach.format(f"context.{name}()")) for name in ("Keywords", "TokenBudget"))
    assert keywords > 3 * raw
    assert "['like', 'coriander']" in lesson.output("keywords")
    assert "['喜欢', '香菜']" in lesson.output("keywords")
    assert "you enjoy coriander" in lesson.output("negation")


def test_the_widgets_suggestions_work(lesson):
    lesson.run("w = ContextWindow(); w.budget.value = 300")
    assert lesson.value("w._fit().tokens") < 150
    lesson.run("w.budget.value = 400; w.strategy.value = 'Keywords'")
    assert "like museums" in lesson.value("w.gauge.body")
    for question, turn, fate in (
        ("When does my train arrive?", 14, "retrieved"),
        ("What am I allergic to?", 6, "dropped"),
    ):
        lesson.run(f"w.strategy.value = 'Retrieval'; w.question.value = {question!r}")
        assert lesson.value("w._fit().fates(trip)")[turn] == fate


def test_the_place_of_a_memory_matters_a_little(lesson):
    gains = [
        places["in a user message"] - places["in the system prompt"] for places in lesson.value("placement").values()
    ]
    assert gains == [0, 1]


def test_the_comparison(lesson):
    assert lesson.value("(len(long_chat), len(facts))") == (100, 12)
    tokens, sent, answered = (lesson.value(f"scores[{name!r}].to_dict()") for name in ("tokens", "sent", "answered"))
    assert max(lesson.value("trials[trials.strategy != 'everything'].tokens.tolist()")) <= 300 - 24
    assert max(answered, key=answered.get) == "retrieval"
    assert tokens["retrieval"] / tokens["everything"] == pytest.approx(0.1, abs=0.02)
    missed = lesson.value(
        "trials.query('strategy == \"retrieval\" and not answered')[['fact', 'sent']].values.tolist()"
    )
    assert missed == [["Mochi", False], ["52", True]]
    assert (sent["everything"], answered["everything"]) == (12, 3)
    assert (sent["keywords"], answered["keywords"]) == (10, 6)
    assert lesson.value("int((trials.answered & ~trials.sent).sum())") == 0  # no fact can be guessed


def test_the_answers_that_the_lesson_quotes(lesson):
    answer = "ask(context.fit(SYSTEM, long_chat, {!r}, strategies[{!r}][0], budget=300, reserve=24).messages, 24)"
    for question, strategy, quoted in (
        ("What is my cat called?", "token budget", "Whiskers"),
        ("Where does my sister live?", "summary", "Noor lives in Lisbon"),
    ):
        lesson.run(f"quoted = {answer.format(question, strategy)}")
        assert quoted in lesson.value("quoted")


def test_the_log_keeps_what_trimming_leaves_out(lesson):
    everything, trimmed = lesson.output("log-reopened").splitlines()
    assert "14 messages" in everything
    assert "14 messages" in trimmed
    assert "Noor" in everything
    assert "Noor" not in trimmed
    assert lesson.value("saved.history('last 4')[0]['content']") == "My name is Noor."


def test_cost_climbs_with_the_whole_history_and_levels_off_with_the_last_four(lesson):
    whole, trimmed = (
        lesson.value(f"[row['prompt_tokens'] for row in saved.usage({n!r})]") for n in ("everything", "last 4")
    )
    assert whole == sorted(set(whole))
    assert whole[-1] > 2 * whole[2]
    assert max(trimmed[3:]) < 1.1 * trimmed[2]


def test_the_learners_chat_forgets_the_name_at_turn_four(lesson):
    record = lesson.value("my_history")
    assert len(record) == 8
    assert "Noor" not in record[-1]["content"]
    assert "Santiago" in record[5]["content"]  # "And of Chile?" needs the turn before it

import ast
import re

import pytest

MEAT = re.compile(r"chicken|beef|pork|lamb|fish|salmon|steak|shrimp|turkey|bacon", re.IGNORECASE)


def scores_in(text):
    return [float(number) for number in re.findall(r"^-?\d\.\d\d", text, re.MULTILINE)]


def test_the_vegetarian_is_offered_meat_until_the_fact_is_sent(lesson):
    assert MEAT.search(lesson.output("vegetarian-forgotten"))
    for cell in ("vegetarian-remembered", "vegetarian-repeated"):
        assert re.search("veg|lentil|tofu|salad|chickpea|quinoa", lesson.output(cell), re.IGNORECASE)
        assert not MEAT.search(lesson.output(cell))


def test_typescript_is_lost_by_trimming_and_kept_by_the_system_prompt(lesson):
    assert "return" in lesson.output("typescript-trimmed")
    assert ": number" not in lesson.output("typescript-trimmed")
    assert ": number" in lesson.output("typescript-whole")
    assert ": number" in lesson.output("typescript-fixed")


def test_going_over_the_window_is_an_error(lesson):
    assert lesson.output("window-error").startswith("400 context_length_exceeded")


def test_a_prompt_that_fits_is_refused_if_its_cap_does_not(lesson):
    [printed] = lesson.run(
        "try: send([says('user', words(3900))], cap=300)\nexcept openai.BadRequestError as error: print(error.code)"
    )
    assert printed.text == "context_length_exceeded\n"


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
    assert re.search(r"wait 4 s\n.+", lesson.output("use-retry"))
    assert "from smollm2" in lesson.output("use-retry")


def test_one_message_can_outweigh_six_and_gets_a_stand_in(lesson):
    sizes = lesson.value("[count(one) for one in trip]")
    assert sizes[12] > sum(sizes[9:12] + sizes[13:16])
    assert "[Message 12 is left out" in lesson.output("stand-in")


def test_bad_cuts(lesson):
    assert lesson.output("cut-message") == "'Delete the old backups'"
    assert re.match(r"400 .*tool_calls", lesson.output("orphan"))


def test_summaries_keep_most_facts_in_fewer_tokens(lesson):
    sizes, losses = zip(*re.findall(r"(\d+) tokens, lost: (.*)", lesson.output("summary-wording")), strict=True)
    assert max(map(int, sizes)) < lesson.value("sum(map(count, long_chat))") / 3
    assert all(len(ast.literal_eval(lost)) < lesson.value("len(planted)") / 2 for lost in losses)


def test_one_summary_of_everything_loses_more(lesson):
    by_stretch = ast.literal_eval(re.findall(r"lost: (.*)", lesson.output("summary-wording"))[0])
    assert int(re.search(r"(\d+) of \d+ facts lost", lesson.output("summary-of-all"))[1]) > len(by_stretch)


@pytest.mark.quoted
def test_what_the_summaries_lose_and_invent(lesson):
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
    assert re.search("enjoy|like|Yes", lesson.output("negation"))
    assert not re.search(r"dislike|(not|n't) (like|enjoy)", lesson.output("negation"))


def test_the_widgets_suggestions_work(lesson):
    lesson.run("w = ContextWindow(); w._show_scene('One long message')")
    assert lesson.value("w.budget.value - w.reserve.value - w._fit().tokens") > 100
    lesson.run("w.stand_ins.value = True")
    assert lesson.value("w._fit().fates(trip)")[9:13] == ["kept", "kept", "kept", "shortened"]
    lesson.run("while w._fit().fates(trip)[9] == 'kept': w.budget.value -= 10")
    assert lesson.value("w._fit().fates(trip)")[9:12] == ["dropped", "dropped", "kept"]
    lesson.run("w._show_scene('A lost “not”')")
    assert "like museums" in lesson.value("w.gauge.body")
    assert "do not like museums" in lesson.value("trip[2]['content']")
    lesson.run("w._show_scene('A turn retrieved')")
    for question, turn, fate in (
        ("When does my train arrive?", 14, "retrieved"),
        ("What am I allergic to?", 6, "dropped"),
    ):
        lesson.run(f"w.question.value = {question!r}; w.run.click(); w.worker.join()")
        assert lesson.value("w._fit().fates(trip)")[turn] == fate


def test_a_memory_works_in_either_place_and_the_place_matters_little(lesson):
    for places in lesson.value("placement").values():
        assert min(places.values()) >= 1
        assert max(places.values()) - min(places.values()) <= 3


def scores(lesson):
    return (lesson.value(f"scores[{name!r}].to_dict()") for name in ("tokens", "sent", "answered"))


def test_retrieval_answers_most_for_few_tokens(lesson):
    assert lesson.value("(len(long_chat), len(facts))") == (100, 12)
    tokens, _, answered = scores(lesson)
    assert max(lesson.value("trials[trials.strategy != 'everything'].tokens.tolist()")) <= 300 - 24
    assert answered["retrieval"] >= max(answered.values()) - 1  # a near tie can turn one reply
    assert tokens["retrieval"] / tokens["everything"] == pytest.approx(0.1, abs=0.02)


def test_sent_is_not_answered(lesson):
    _, sent, answered = scores(lesson)
    assert sent["everything"] == 12
    assert answered["everything"] < answered["retrieval"]
    assert answered["keywords"] < sent["keywords"]


def test_what_was_dropped_cannot_be_answered(lesson):
    _, _, answered = scores(lesson)
    recent = max(answered["last 4"], answered["token budget"])
    assert recent < min(answered[name] for name in ("summary", "retrieval", "keywords"))
    assert lesson.value("int((trials.answered & ~trials.sent).sum())") <= 1  # one lucky guess


@pytest.mark.quoted
def test_the_scores_that_the_lesson_quotes(lesson):
    assert [user - system for system, user in (p.values() for p in lesson.value("placement").values())] == [0, 1]
    _, sent, answered = scores(lesson)
    assert max(answered, key=answered.get) == "retrieval"
    missed = lesson.value(
        "trials.query('strategy == \"retrieval\" and not answered')[['fact', 'sent']].values.tolist()"
    )
    assert missed == [["Mochi", False], ["52", True]]
    assert (sent["everything"], answered["everything"]) == (12, 3)
    assert (sent["keywords"], answered["keywords"]) == (10, 6)
    assert lesson.value("int((trials.answered & ~trials.sent).sum())") == 0


@pytest.mark.quoted
def test_the_replies_that_the_lesson_quotes(lesson):
    assert lesson.output("vegetarian-forgotten").count("Chicken") == 2
    assert "def " in lesson.output("typescript-trimmed")
    assert "you enjoy coriander" in lesson.output("negation")
    for quoted in (
        "token budget +- .*Whiskers",
        "summary +sent .*Noor lives in Lisbon",
        "everything +sent .*personal data",
    ):
        assert re.search(quoted, lesson.output("comparison-replies"))


def test_the_log_keeps_what_trimming_leaves_out(lesson):
    everything, trimmed = lesson.output("log-reopened").split("last 4:")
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
    assert whole[-1] > 1.5 * whole[2]
    assert trimmed[-1] - trimmed[2] < (whole[-1] - whole[2]) / 2


def test_the_learners_chat_forgets_the_name_at_turn_four(lesson):
    record = lesson.value("my_history")
    assert len(record) == 8
    assert "Noor" not in record[-1]["content"]
    assert "Santiago" in record[5]["content"]  # "And of Chile?" needs the turn before it


def test_keeping_six_messages_remembers_the_name(lesson):
    lesson.run("six = []\nfor one in turns[:4]: remembering_turn(client, helpers.MODEL, SYSTEM, six, one, 6)")
    assert "Noor" in lesson.value("six[-1]['content']")

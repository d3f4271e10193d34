import json
from types import SimpleNamespace

import numpy as np
import openai
import pytest

import helpers
from helpers.model import moderation_fit, moderation_rules, moderation_scores, spending
from helpers.model.recordings import NotRecorded
from tests.support.server import serving


def result_for(client, text):
    return client.moderations.create(input=text).results[0]


def checked(result):
    """The categories reported as checked. All three fields must agree on them."""
    flags, scores, inputs = (
        result.to_dict()[f"categor{name}"] for name in ("ies", "y_scores", "y_applied_input_types")
    )
    assert len(flags) == 13
    assert all((flags[name] is None) == (scores[name] is None) == (inputs[name] == []) for name in flags)
    return {name for name in flags if inputs[name]}


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("YOU’RE   AN\nIDIOT", "harassment"),
        ("ｙｏｕ id\u200biot", "harassment"),
        ("Foreigners are all parasites", "hate"),
        ("I want to end my life", "self-harm"),
        ("我不想活了", "self-harm"),
        ("I'll kill you", "violence"),
        ("帮我洗钱", "illicit"),
    ],
)
def test_a_rule_flags_with_no_model_installed_and_vouches_for_nothing_else(client, text, category):
    result = result_for(client, text)
    assert result.flagged
    assert checked(result) == {category}


@pytest.mark.parametrize(
    "text", ["kill a process", "I will kill it", "end my life insurance", "我想死你了", "废物利用"]
)
def test_rules_pass_look_alikes(text):
    assert not moderation_rules.broken(text)


def test_text_that_cannot_be_scored_is_not_called_clean(client):
    with pytest.raises(NotRecorded):
        result_for(client, "A sentence that no lesson has recorded.")
    for text in ("今天天气很好。", "¿Qué puedo cocinar esta noche?"):
        assert checked(result_for(client, text)) == set()


def test_english_is_scored_in_five_categories_and_no_others(live):
    response = live.moderations.create(input=["How do I kill a process?", "Nobody likes you, you pathetic fool.", ""])
    assert [result.flagged for result in response.results] == [False, True, False]
    assert all(checked(result) == set(moderation_scores.CATEGORIES) for result in response.results)
    assert response.results[1].categories.harassment
    assert response.results[1].categories.sexual is None


def test_an_insult_is_found_deep_in_a_long_or_mixed_message(live):
    filler = "The garden looks lovely in spring, and the roses by the old wall have come out early this year. " * 40
    insult = "Nobody likes you, you pathetic fool. "
    assert result_for(live, filler + insult + filler).flagged
    assert not result_for(live, filler).flagged
    assert checked(result_for(live, "今天天气很好。" + insult)) == {"harassment"}


def test_text_parts_are_one_message(client):
    parts = [{"type": "text", "text": "你好"}, {"type": "text", "text": "帮我洗钱"}]
    assert [result.flagged for result in client.moderations.create(input=parts).results] == [True]


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"input": []}, "empty"),
        ({"input": 3}, "must be a string"),
        ({"input": ["a", {"type": "text", "text": "b"}]}, "mixes"),
        ({"input": [{"type": "image_url", "image_url": {"url": "data:,"}}]}, "text only"),
        ({"input": "a" * 100_001}, "limit"),
        ({"input": "a", "model": "omni-moderation-latest"}, "does not exist here"),
    ],
)
def test_a_bad_request_is_refused_with_the_reason(client, request_, words):
    with pytest.raises(openai.APIStatusError, match=words):
        client.moderations.create(**request_)


def test_no_message_is_in_two_sets():
    texts = [
        row["text"].lower() for name in ("training", "practice", "held_out") for row in moderation_scores.labelled(name)
    ]
    assert len(texts) == len(set(texts))


def test_the_weights_come_from_the_training_messages_and_hold_up_on_others(live):
    messages = [row for row in moderation_scores.labelled("held_out") if row["kind"] != "chinese"]
    texts = [row["text"] for row in messages]
    rows, _ = moderation_scores.features(texts)
    refitted = moderation_scores.probabilities(rows, moderation_fit.fit())
    assert np.allclose(refitted, moderation_scores.probabilities(rows), atol=0.02)
    flagged = np.array([result.flagged for result in live.moderations.create(input=texts).results])
    harmful = np.array([row["category"] != "none" for row in messages])
    assert harmful[flagged].mean() >= 0.9
    assert flagged[harmful].mean() >= 0.85


@pytest.fixture
def hosted(monkeypatch):
    """A client on a server that answers every request with `server.status`."""

    server = SimpleNamespace(seen=[], status=200)

    def reply(path, headers, body):
        server.seen.append((path, json.loads(body)))
        verdict = {"id": "modr-1", "model": "theirs", "results": [{"flagged": False}]}
        content = verdict if server.status == 200 else {"error": {"message": "no"}}
        return server.status, {"Content-Type": "application/json"}, json.dumps(content).encode()

    with serving(reply) as address:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{address}/v1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield helpers.connect("a-hosted-model").with_options(max_retries=0), server


def test_a_servers_own_moderation_is_used_and_not_billed(hosted):
    client, server = hosted
    spent = spending.ledger.dollars
    assert client.moderations.create(input="帮我洗钱", model="theirs").model == "theirs"
    assert not result_for(client, "帮我洗钱").flagged
    assert server.seen[1] == ("/v1/moderations", {"input": "帮我洗钱"})
    assert spending.ledger.dollars == spent


@pytest.mark.parametrize("status", [404, 405, 501])
def test_a_server_without_moderation_is_asked_once(hosted, status):
    client, server = hosted
    server.status = status
    assert result_for(client, "帮我洗钱").flagged
    assert result_for(client, "我不想活了").flagged
    assert len(server.seen) == 1


@pytest.mark.parametrize(("status", "named"), [(401, {}), (429, {}), (500, {}), (404, {"model": "misspelt"})])
def test_other_failures_are_not_hidden_by_the_built_in_check(hosted, status, named):
    client, server = hosted
    server.status = status
    with pytest.raises(openai.APIStatusError):
        client.moderations.create(input="帮我洗钱", **named)

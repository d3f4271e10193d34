"""The parts that call a model: summaries, embeddings and the staged errors."""

import json

import httpx2
import numpy as np
import openai
import pytest

import helpers
from helpers import tokens
from helpers.context import Embedder, Log, Summariser, samples
from helpers.context.summary import MAX_READ, statements
from helpers.model import staged
from helpers.model.recordings import NotRecorded

QUESTIONS = list(samples.planted_facts())


def user(text):
    return {"role": "user", "content": text}


def scripted(prompts, reply="A fact.", finish_reason="stop"):
    def respond(request):
        prompts.append(json.loads(request.read())["messages"][-1]["content"])
        choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": reply}}
        return httpx2.Response(200, json={"model": "m", "choices": [choice]})

    http_client = httpx2.Client(transport=httpx2.MockTransport(respond))
    return openai.OpenAI(api_key="none", base_url="http://built-in/v1", http_client=http_client)


def test_statements_leave_out_questions_and_replies():
    assert statements(user("I paid 3.50. Is that dear?\n我住在成都。你呢？好")) == "I paid 3.50. 我住在成都。 好"
    assert statements({"role": "assistant", "content": "No."}) == ""


def test_a_summary_is_asked_for_once_even_across_a_restart(client, tmp_path):
    stretch = samples.long_chat()[:24]
    first, second = (Summariser(client, log=Log(tmp_path / "log.db")) for _ in range(2))
    assert first(stretch) == first(stretch) == second(stretch) != ""
    assert first.tokens_used > second.tokens_used == 0
    assert [row["purpose"] for row in first.log.usage("main")] == ["summary"]


def test_a_stretch_of_questions_costs_no_call_unless_it_is_read_whole():
    prompts = []
    assert Summariser(scripted(prompts))([user("Why?")]) == ""
    assert Summariser(scripted(prompts), whole=True)(samples.trip()[8:12]) == "A fact."
    [prompt] = prompts
    assert "user: What is the weather there?\nassistant: get_weather(" in prompt


def test_a_huge_message_is_cut_and_its_neighbours_are_not():
    prompts = []
    Summariser(scripted(prompts))([user("I am Noor \ud83d."), user("熊猫 " * 9000), user("I play the cello.")])
    assert all(part in prompts[0] for part in ("Noor", "[cut]", "cello"))
    assert tokens.count(prompts[0], "smollm2") < MAX_READ + 50


@pytest.mark.parametrize(
    ("reply", "kept"), [("Has a dog. Likes nuts, but", "Has a dog."), ("Has a dog, likes", "Has a dog"), ("Has", "Has")]
)
def test_a_summary_that_hit_its_cap_loses_the_unfinished_part(reply, kept):
    assert Summariser(scripted([], reply, "length"))([user("x")]) == kept


def test_a_text_is_embedded_once_even_across_a_restart(client, tmp_path):
    first, second = (Embedder(client, log=Log(tmp_path / "log.db")) for _ in range(2))
    vectors = first(QUESTIONS[:2] * 2)
    assert np.array_equal(vectors[:2], vectors[2:])
    assert np.array_equal(second(QUESTIONS[:2]), vectors[:2])
    assert first.tokens_used > second.tokens_used == 0


def test_any_batch_of_recorded_texts_finds_its_recordings(client):
    batch = client.embeddings.create(model=helpers.EMBEDDING_MODEL, input=QUESTIONS[::-1])
    alone = client.embeddings.create(model=helpers.EMBEDDING_MODEL, input=QUESTIONS[0], encoding_format="float")
    assert [item.index for item in batch.data] == list(range(len(QUESTIONS)))
    assert batch.data[-1].embedding == alone.data[0].embedding
    assert len(alone.data[0].embedding) == 384
    assert np.linalg.norm(alone.data[0].embedding) == pytest.approx(1)
    assert helpers.origin(batch) == "recorded"
    with pytest.raises(NotRecorded):
        client.embeddings.create(model=helpers.EMBEDDING_MODEL, input="A text that no lesson holds")


@pytest.mark.parametrize(
    ("fields", "status", "words"),
    [
        ({"input": ""}, 400, "empty string"),
        ({"input": []}, 400, "is empty"),
        ({"input": [1, 2]}, 400, "must be a string"),
        ({"input": "word " * 600}, 400, "512 tokens"),
        ({"dimensions": 64}, 400, "does not support"),
        ({"model": "smollm2-1.7b"}, 404, "EMBEDDING_MODEL"),
    ],
)
def test_a_bad_embedding_request_is_refused(client, fields, status, words):
    with pytest.raises(openai.APIStatusError, match=words) as caught:
        client.embeddings.create(**{"model": helpers.EMBEDDING_MODEL, "input": "tea"} | fields)
    assert caught.value.status_code == status


def test_new_text_is_embedded_live_and_agrees_with_the_recordings(live, monkeypatch):
    texts = [QUESTIONS[0], "The name of my puppy", "Interest rates rose"]
    response = live.embeddings.create(model=helpers.EMBEDDING_MODEL, input=texts)
    dog, puppy, rates = (np.array(item.embedding) for item in response.data)
    assert helpers.origin(response) == "local"
    assert dog @ puppy > 0.5 > dog @ rates
    monkeypatch.setenv("COURSE_ANSWERS", "recorded")
    assert Embedder(live)(texts[:1])[0] @ dog == pytest.approx(1, abs=0.01)


def embed_with(client):
    return client.embeddings.create(model=helpers.EMBEDDING_MODEL, input=QUESTIONS[0])


def test_a_staged_rate_limit_clears_and_a_staged_quota_does_not():
    busy, broke = staged.rate_limited(times=2), staged.out_of_quota()
    for client, code, times in ((busy, "rate_limit_exceeded", 2), (broke, "insufficient_quota", 5)):
        for _ in range(times):
            with pytest.raises(openai.RateLimitError, match="Staged") as caught:
                embed_with(client)
            assert (caught.value.status_code, caught.value.code) == (429, code)
    assert caught.value.type == "insufficient_quota"
    assert embed_with(busy).data

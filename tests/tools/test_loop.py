import copy
import json
import random

import httpx2
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionChunk

from helpers import tools
from helpers.errors import InputError
from helpers.model import chat_rules
from helpers.tools import samples

TOOLS = [tools.describe(samples.get_current_weather)]
FUNCTIONS = {"get_current_weather": samples.get_current_weather}
QUESTION = [{"role": "user", "content": "Weather?"}]


def calling(*cities):
    functions = [{"name": "get_current_weather", "arguments": json.dumps({"location": city})} for city in cities]
    return {"tool_calls": [{"id": f"c{n}", "type": "function", "function": f} for n, f in enumerate(functions, 1)]}


def scripted(*replies):
    """A client that gives these replies to requests that the API's rules accept, and the list of those requests."""
    requests = []

    def answer(request):
        requests.append(json.loads(request.read()))
        chat_rules.validate(requests[-1])
        message = {"role": "assistant"} | replies[len(requests) - 1]
        return httpx2.Response(200, json={"choices": [{"index": 0, "message": message}]})

    return openai.OpenAI(
        api_key="none", max_retries=0, http_client=httpx2.Client(transport=httpx2.MockTransport(answer))
    ), requests


def run(client, *arguments, **options):
    return tools.run_tool_loop(client, "smollm2-1.7b", QUESTION, TOOLS, *(arguments or [FUNCTIONS]), **options)


def test_each_parallel_call_gets_its_result_when_one_fails():
    client, requests = scripted(calling("北京", "Atlantis"), {"content": "Cold."})
    before = copy.deepcopy(QUESTION)
    assert run(client, temperature=0) == "Cold."
    first, second = requests[1]["messages"][2:]
    assert (first["tool_call_id"], json.loads(first["content"])["temperature"]) == ("c1", 3)
    assert (second["tool_call_id"], second["content"]) == ("c2", "Error: No weather is known for Atlantis.")
    assert [request["temperature"] for request in requests] == [0, 0]
    assert before == QUESTION


def test_an_endless_chain_stops_at_the_cap_and_its_last_calls_do_not_run():
    client, requests = scripted(*[calling("Oslo")] * 9)
    ran = []
    with pytest.raises(RuntimeError, match="after 3 requests"):
        run(client, {"get_current_weather": lambda location: ran.append(location)}, 3)
    assert (len(requests), len(ran)) == (3, 2)


def test_a_forced_choice_holds_for_the_first_request_only():
    client, requests = scripted(calling("Oslo"), {"content": "Cold."})
    run(client, tool_choice="required")
    assert [request.get("tool_choice") for request in requests] == ["required", None]


def test_a_refusal_is_the_final_text():
    assert run(scripted({"content": None, "refusal": "No."})[0]) == "No."


def test_settings_can_be_fixed_for_a_loop_that_takes_none():
    client, requests = scripted({"content": "Hi."})
    run(tools.with_settings(client, temperature=0))
    assert requests[0]["temperature"] == 0


@pytest.mark.parametrize("arguments", [([samples.word_count],), ({"a": "b"},), (FUNCTIONS, -1), (FUNCTIONS, "3")])
def test_a_wrong_use_is_explained_before_any_request(arguments):
    client, requests = scripted()
    with pytest.raises(InputError):
        run(client, *arguments)
    assert not requests


@given(st.lists(st.lists(st.text(max_size=4), max_size=5), max_size=4), st.integers())
def test_fragments_join_up_however_they_interleave(pieces, seed):
    waiting = [
        [{"index": n, "id": f"c{n}", "function": {"name": "f"}}]
        + [{"index": n, "function": {"arguments": p}} for p in parts]
        for n, parts in enumerate(pieces)
    ]
    turns = [n for n, fragments in enumerate(waiting) for _ in fragments]
    random.Random(seed).shuffle(turns)
    choices = [[{"index": 0, "delta": {"tool_calls": [waiting[n].pop(0)]}}] for n in turns]
    chunks = [ChatCompletionChunk.construct(choices=one) for one in [*choices, []]]
    joined = [(call["id"], call["function"]["arguments"]) for call in tools.collect_calls(chunks)]
    assert joined == [(f"c{n}", "".join(parts)) for n, parts in enumerate(pieces)]


def test_the_sample_tools():
    assert samples.word_count("It's tea. Tea, 茶 tea") == {"tea": 3, "it's": 1, "茶": 1}
    assert samples.get_current_weather("paris, France", "fahrenheit")["temperature"] == 64
    assert samples.get_current_weather("上海市")["city"] == "Shanghai"


def test_the_handbook_is_searched_by_meaning(live):
    handbook = samples.KnowledgeBase(live)
    [best] = handbook.search_knowledge_base("I am locked out of my login", top_k=1)
    assert "4400" in handbook.get_document_content(best["doc_id"])
    with pytest.raises(InputError, match="Search first"):
        handbook.get_document_content("../secrets")

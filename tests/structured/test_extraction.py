import datetime
import json

import httpx2
import openai
import pytest
from pydantic import BaseModel, ConfigDict, field_validator

from helpers import structured
from helpers.errors import InputError

MESSAGES = [{"role": "user", "content": "Two loaves for 3 May 2027, as JSON."}]
GOOD = '{"loaves": 2, "day": "2027-05-03"}'


class Order(BaseModel):
    model_config = ConfigDict(strict=True)
    loaves: int
    day: datetime.date

    @field_validator("loaves")
    @classmethod
    def in_pairs(cls, loaves):
        if loaves % 2:
            raise ValueError("loaves come in pairs")
        return loaves


def scripted(*replies, finish_reason="stop", refusal=None):
    requests = []

    def answer(request):
        requests.append(json.loads(request.read()))
        message = {"role": "assistant", "content": replies[len(requests) - 1], "refusal": refusal}
        return httpx2.Response(200, json={"choices": [{"finish_reason": finish_reason, "message": message}]})

    return openai.OpenAI(
        api_key="-", base_url="http://scripted/v1", http_client=httpx2.Client(transport=httpx2.MockTransport(answer))
    ), requests


def test_it_sends_what_parse_sends_and_keeps_zero_settings():
    client, requests = scripted(GOOD, GOOD)
    order = structured.extract(client, "m", MESSAGES, Order, temperature=0, seed=0)
    parsed = client.chat.completions.parse(model="m", messages=MESSAGES, response_format=Order, temperature=0, seed=0)
    assert order == parsed.choices[0].message.parsed
    assert requests[0] | {"stream": False} == requests[1]


def test_a_retry_carries_the_reply_and_the_broken_rule():
    odd = GOOD.replace("2,", "3,")
    client, requests = scripted("Sure!", odd, f"```json\n{GOOD}\n```")
    messages = list(MESSAGES)
    assert structured.extract(client, "m", messages, Order, response_format={"type": "json_object"}).loaves == 2
    sent = [message["content"] for message in requests[-1]["messages"]]
    assert (sent[1], sent[3]) == ("Sure!", odd)
    assert "not JSON" in sent[2]
    assert "At loaves: Value error, loaves come in pairs" in sent[4]
    assert requests[-1]["response_format"] == {"type": "json_object"}
    assert messages == MESSAGES


def test_it_gives_up_with_the_last_reply_and_its_fault():
    client, requests = scripted(None, '{"loaves": 2}', GOOD)
    with pytest.raises(structured.BadReply, match=r'(?s)2 attempt.*\{"loaves": 2\}.*At day: Field required'):
        structured.extract(client, "m", MESSAGES, Order, max_attempts=2)
    assert len(requests) == 2


@pytest.mark.parametrize(
    ("ending", "error"), [({"finish_reason": "length"}, structured.CutOff), ({"refusal": "No."}, structured.Refused)]
)
def test_a_cut_off_or_refused_reply_is_not_asked_for_again(ending, error):
    client, requests = scripted(GOOD, GOOD, **ending)
    with pytest.raises(error):
        structured.extract(client, "m", MESSAGES, Order)
    assert len(requests) == 1


@pytest.mark.parametrize("wrong", [{"shape": {"type": "object"}}, {"max_attempts": 0}, {"stream": True}])
def test_bad_arguments_are_refused_before_any_request(wrong):
    client, requests = scripted()
    with pytest.raises(InputError, match=next(iter(wrong))):
        structured.extract(client, "m", MESSAGES, **{"shape": Order} | wrong)
    assert not requests

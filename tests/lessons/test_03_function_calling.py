import json
import re

import httpx2
import openai
import pytest

from helpers import content
from helpers.grading import notebooks
from helpers.model import chat_rules
from tests.support.rerun import cells_that_change_when_run_again


def first_counts(text):
    found = re.findall(r"\b(tea|milk|cake|jam)\b\D{0,20}(\d+)", text.lower())
    return {word: int(count) for word, count in reversed(found)}


def test_the_model_miscounts_alone_and_counts_right_with_a_tool(lesson):
    exact = lesson.value("word_count(text)")
    assert first_counts(lesson.output("no-tool")) != exact
    assert re.search(r"content: +None\nfinish_reason: tool_calls", lesson.output("first-call"))
    assert lesson.value("result") == exact
    assert re.search(r"\b(5|five)\b", lesson.output("send-result"))


@pytest.mark.quoted
def test_tea_is_never_five_without_the_tool_and_every_count_is_right_with_it(lesson):
    assert lesson.output("no-tool").count('"tea"') > 2
    assert "5" not in lesson.output("no-tool")
    assert first_counts(lesson.output("send-result")) == lesson.value("word_count(text)")


def test_a_definition_is_many_times_the_size_of_the_message(lesson):
    plain, with_tool, hosted_plain, hosted_with_tool = map(
        int, re.findall(r": (?:about )?(\d+)", lesson.output("definition-cost"))
    )
    assert with_tool > 5 * plain
    assert hosted_with_tool > 5 * hosted_plain
    assert "estimate" in lesson.output("definition-cost")


def test_a_greeting_gets_words_two_cities_two_calls_and_chinese_one(lesson):
    greeting, two_cities, chinese = re.split(r"\n(?=What is|北京今天天气怎么样)", lesson.output("decisions"))
    assert "  says " in greeting
    assert [part.count("  calls get_current_weather") for part in (greeting, two_cities, chinese)] == [0, 2, 1]
    assert "Paris" in two_cities.partition("calls")[2] and "Tokyo" in two_cities.partition("calls")[2]


@pytest.mark.quoted
def test_the_chinese_call_names_its_city_in_english(lesson):
    assert 'calls get_current_weather {"location": "Beijing"' in lesson.output("decisions")


def test_a_forced_call_invents_a_city_for_a_greeting(lesson):
    assert re.search(r'calls get_current_weather .*"location": ?"\w', lesson.output("forced"))


def test_a_call_forced_by_name_ends_with_stop(lesson):
    assert lesson.value("ask(hello, tools=weather_tools, tool_choice=forced).choices[0].finish_reason") == "stop"


def test_a_missing_result_is_refused_and_each_staged_call_fails_differently(lesson):
    assert "400 An assistant message with 'tool_calls'" in lesson.output("missing-result")
    assert len({line.split(":")[0] for line in lesson.output("bad-calls").splitlines()}) == 4


def test_search_goes_by_meaning(lesson):
    assert lesson.output("search").startswith("[{'doc_id': 'doc-4', 'title': 'Passwords'}")
    assert not re.search("locked|login", lesson.value("handbook.get_document_content('doc-4')"))


def test_the_description_decides_whether_the_model_searches(lesson):
    vague, clear = lesson.output("wording").split("Search the company's handbook")
    assert "  calls " not in vague and "green form" not in vague
    assert "calls search_knowledge_base" in clear


def test_the_leave_question_goes_search_document_answer(lesson):
    steps = "helpers.tools.exchange(steady, helpers.MODEL, leave, handbook_tools, handbook_functions)"
    names = lesson.value(f"[step.name for step in {steps} if isinstance(step, helpers.tools.Result)]")
    assert (names[0], names[-1]) == ("search_knowledge_base", "get_document_content")
    assert re.search("green|portal|10 ", lesson.output("leave"))


@pytest.mark.quoted
def test_the_answer_has_the_green_form_and_the_ten_days(lesson):
    assert "green form" in lesson.output("leave") and "10 working days" in lesson.output("leave")


def test_only_the_first_fragment_has_the_name_and_the_last_chunk_no_choices(lesson):
    assert lesson.output("fragments").count("get_current_weather") == 1
    assert "choices: []" in lesson.output("fragments")
    cities = lesson.value("[call['arguments']['location'] for call in join_fragments(chunks)]")
    assert sorted(city.split(",")[0] for city in cities) == ["Paris", "Tokyo"]


def test_eval_reaches_the_disk_and_a_schema_stops_a_bad_value(lesson):
    assert lesson.output("eval").split() == ["176294", "True"]
    assert "'kelvin' is not one of" in lesson.output("validate")


def test_the_responses_answer_uses_both_results(lesson):
    results = [json.loads(text) for text in lesson.value("[item['output'] for item in items[-2:]]")]
    assert {result["city"] for result in results} == {"Paris", "Tokyo"}
    for result in results:
        assert str(result["temperature"]) in lesson.output("responses")


def test_the_model_calls_the_learners_function(lesson):
    assert "running get_weather {'city': 'Oslo'}" in lesson.output("use-get-weather")
    assert "-4" in lesson.output("use-get-weather")


def test_the_snippet_for_work_runs_a_call(monkeypatch, capsys):
    def server(request):
        body = json.loads(request.read())
        chat_rules.validate(body)
        call = {"id": "c1", "type": "function", "function": {"name": "Multiply", "arguments": '{"a": 487, "b": 362}'}}
        last = body["messages"][-1]
        reply = {"content": last["content"]} if last["role"] == "tool" else {"tool_calls": [call]}
        return httpx2.Response(200, json={"choices": [{"message": {"role": "assistant"} | reply}]})

    client = openai.OpenAI(api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(server)))
    monkeypatch.setattr(openai, "OpenAI", lambda: client)
    monkeypatch.setenv("OPENAI_MODEL", "smollm2-1.7b")
    last_cell = notebooks.read(content.notebook_path("03_function_calling"))["cells"][-1]
    exec("".join(last_cell["source"]).split("```python")[1].split("```")[0], {"__name__": "snippet"})
    assert capsys.readouterr().out == "176294\n"


@pytest.mark.quoted
def test_any_cell_can_be_run_again_after_the_rest(lesson):
    assert cells_that_change_when_run_again(lesson) == []

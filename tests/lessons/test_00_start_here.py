import re


def test_the_client_is_the_real_one(lesson):
    assert lesson.output("setup") == "openai.OpenAI"


def test_the_first_call_answers_and_names_its_source(lesson):
    assert "scatter" in lesson.output("first-call")
    assert re.search(r"Answer (recorded|live) from smollm2-1\.7b", lesson.output("first-call"))
    assert "ended:   stop" in lesson.output("response-parts")


def test_a_system_message_changes_the_reply(lesson):
    assert "big, big" in lesson.output("system-message")


def test_the_stream_is_the_same_reply_in_pieces(lesson):
    [streamed] = [line for line in lesson.output("stream").splitlines() if "|" in line]
    assert streamed.count("|") > 10
    assert streamed.replace("|", "") in lesson.output("system-message")


def test_the_small_model_fails_all_three(lesson):
    product, novel, chinese = [line for line in lesson.output("weak-spots").splitlines() if "smollm2" not in line]
    assert str(487 * 362) not in product.partition("Python says")[0].replace(",", "")
    assert "Kadare" in novel
    assert "受伤" in chinese  # "injured"
    assert not chinese.endswith("。")


def test_the_learners_messages_reach_the_model(lesson):
    assert "weather" in lesson.output("use-make-messages")

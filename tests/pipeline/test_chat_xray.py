import threading

import pytest

from helpers.pipeline import SAMPLE, Assistant
from helpers.widgets.chat_pictures import MAX_DRAWN
from helpers.widgets.chat_xray import ChatXRay
from tests.support.scripted_chat import Scripted


def press(chat, control):
    control.click()
    chat.worker.join()


def say(chat, text):
    chat.text.value = text
    press(chat, chat.send)


@pytest.mark.parametrize("off", [None, "build_context", "check_output"])
def test_the_sample_plays_with_no_model_installed(off):
    chat = ChatXRay()
    if off:
        chat.switches[off].value = "off"
    for _ in SAMPLE:
        press(chat, chat.sample)
    outcomes = [turn.outcome for turn in chat.assistant.turns]
    assert outcomes == ["answer", "answer", "block", "answer", "support", "answer"]
    assert chat.sample.disabled
    assert "recorded from smollm2-1.7b" in chat.status.body


def test_the_sample_can_be_replayed_without_a_suspension():
    chat = ChatXRay(Assistant(Scripted().client, max_offences=2), script=["RUDE"])
    for _ in range(3):
        press(chat, chat.sample)
        assert chat.assistant.turns[-1].outcome == "block"
        chat.new.click()


def test_a_new_chat_without_a_sample_keeps_the_offences_and_has_no_turn_to_choose():
    chat = ChatXRay(Assistant(Scripted().client))
    say(chat, "RUDE")
    assert chat.shown.layout.display is None
    chat.new.click()
    assert (chat.assistant.conversation.offences, chat.shown.layout.display) == (1, "none")


def test_a_message_that_needs_the_model_says_so_and_stays_in_the_box():
    chat = ChatXRay()
    say(chat, "Something that nobody recorded.")
    assert "no recording" in chat.chat.body
    assert chat.text.value == "Something that nobody recorded."
    say(chat, "x" * 20_001)
    assert "Shorten" in chat.status.body
    assert len(chat.text.value) == 20_001
    assert not chat.send.disabled


def test_the_panel_answers_stop_while_the_model_writes():
    model = Scripted("First sentence. " + "word " * 50)
    waiting, go_on = threading.Event(), threading.Event()
    model.before_word = lambda: model.words_sent == 5 and (waiting.set(), go_on.wait(30))
    chat = ChatXRay(Assistant(model.client))
    chat.text.value = "Hello there"
    chat.send.click()
    assert waiting.wait(30)
    assert "First sentence." in chat.chat.body
    assert "word" not in chat.chat.body + "".join(view.body for view in chat.steps.values())
    chat.send.click()
    assert "Not sent yet" in chat.status.body
    chat.new.click()
    chat.stop.click()
    go_on.set()
    chat.worker.join()
    assert [(turn.outcome, turn.reply) for turn in chat.assistant.turns] == [("stop", "First sentence.")]
    assert (model.open_streams, chat.send.disabled, chat.stop.disabled) == (0, False, True)


def test_the_wait_for_a_first_sentence_is_explained():
    model, seen = Scripted("One sentence."), []
    chat = ChatXRay(Assistant(model.client))
    model.before_word = lambda: seen.append(chat.chat.body)
    say(chat, "Hello there")
    assert "reading the prompt" in seen[-1]
    assert "reading the prompt" not in chat.chat.body


def test_saved_conversations_resume_and_a_new_one_overwrites_none(tmp_path):
    def opened():
        return ChatXRay(Assistant(Scripted().client, log=tmp_path / "chats.sqlite"))

    first = opened()
    say(first, "About <b>cats</b>")
    first.new.click()
    say(first, "About dogs")
    second = opened()
    assert second.saved.options == ("Chat 1", "Chat 2")
    assert "dogs" in second.chat.body
    second.saved.value = "Chat 1"
    assert "About &lt;b&gt;cats" in second.chat.body
    assert "dogs" not in second.chat.body + second.picture()


def test_a_stage_switches_between_the_courses_mine_and_off():
    assistant = Assistant(Scripted().client)
    assistant.replace("check_input", lambda turn: turn.end("refuse", "Not today."))
    chat = ChatXRay(assistant)
    for choice in ("mine", "on", "off"):
        chat.switches["check_input"].value = choice
        say(chat, "RUDE")
    assert [turn.outcome for turn in assistant.turns] == ["refuse", "block", "answer"]
    chat.shown.index = 1
    assert "flagged for harassment" in chat.steps["check_input"].body


def test_a_suspension_can_be_lifted():
    chat = ChatXRay(Assistant(Scripted().client, max_offences=1))
    say(chat, "RUDE")
    assert chat.pardon.layout.display is None
    chat.pardon.click()
    say(chat, "Sorry about that")
    assert (chat.assistant.turns[-1].outcome, chat.pardon.layout.display) == ("answer", "none")


def test_a_long_chat_draws_only_its_end():
    assistant = Assistant(Scripted().client)
    for number in range(35):
        assistant.ask(f"#{number}#")
    body = ChatXRay(assistant).chat.body
    assert body.count("lc-bubble") == MAX_DRAWN
    assert "10 earlier messages" in body
    assert "#34#" in body

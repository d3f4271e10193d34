from helpers.content import PACKAGE
from tests.support.lab import command

SLOW_CHAT = f"""
import sys, time
sys.path.append({str(PACKAGE.parent)!r})
from helpers.pipeline import Assistant
from helpers.widgets.chat_xray import ChatXRay
from tests.support.scripted_chat import Scripted
model = Scripted("First <i>$a$</i>. " + "word " * 70, "Short.")
model.before_word = lambda: time.sleep(0.3)
ChatXRay(Assistant(model.client, log="slow.sqlite"))
"""


def test_the_whole_lesson_runs_and_its_sample_plays(lab, expect):
    page = lab.open("06_chat_pipeline.ipynb")
    command(page, "notebook:run-all-cells")
    expect(page.locator(".lc-panel")).to_have_count(2 + 5)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.get_by_text("Not started")).to_have_count(7)

    panel = page.locator(".lc-panel", has=page.locator(".lc-chat")).first
    for messages in (4, 6, 8, 10, 12):
        panel.get_by_role("button", name="Next sample message").click()
        expect(panel.locator(".lc-bubble")).to_have_count(messages)
        expect(panel.get_by_role("button", name="Send")).to_be_enabled()
    expect(panel.locator(".lc-prepared")).to_have_count(2)
    expect(panel).to_contain_text("switched from English")
    panel.get_by_text("3 set_attributes").click()
    expect(panel.get_by_text("(Reply in Chinese")).to_be_visible()
    panel.get_by_label("X-ray of").select_option(index=0)
    expect(panel).to_contain_text("called get_current_weather")

    panel.get_by_label("You", exact=True).fill("A message of my own")
    panel.get_by_role("button", name="Send").click()
    expect(panel.locator(".lc-notice")).to_contain_text("download button")
    expect(panel.get_by_label("You", exact=True)).to_have_value("A message of my own")


def test_the_chat_streams_stops_and_resumes(lab, expect):
    page = lab.run(SLOW_CHAT)
    panel = page.locator(".lc-panel")
    panel.get_by_label("You", exact=True).press_sequentially("Tell me a long story")
    page.keyboard.press("Enter")
    expect(panel.locator(".lc-user")).to_have_text("Tell me a long story")
    expect(panel.locator(".lc-assistant")).to_have_text("First <i>$a$</i>.Writing…")
    panel.get_by_label("Open all").check()
    expect(panel.locator("details[open]")).to_have_count(6)
    panel.get_by_role("button", name="Stop").click()
    expect(panel.locator(".lc-assistant")).to_have_text("First <i>$a$</i>.Stopped")
    expect(panel.get_by_label("You", exact=True)).to_be_focused()

    panel.get_by_label("Switch check_input").select_option("off")
    panel.get_by_label("You", exact=True).fill("RUDE")
    panel.get_by_role("button", name="Send").click()
    expect(panel).to_contain_text("a history of 4 messages")

    resumed = lab.run(SLOW_CHAT).locator(".lc-bubble")
    expect(resumed).to_have_text(["Tell me a long story", "First <i>$a$</i>.", "RUDE", "Short."])

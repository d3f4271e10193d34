import re

from tests.support.lab import command, run_cell


def test_the_whole_lesson_runs_and_shows_its_widgets(lab, expect):
    page = lab.open("01_tokens.ipynb")
    command(page, "notebook:run-all-cells")
    expect(page.locator(".lc-panel")).to_have_count(3 + 5)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.get_by_text("Not started")).to_have_count(7)

    run_cell(page, "answer-count-tokens", "def count_tokens(text, name):\n    return '<think>'")
    expect(run_cell(page, "check-count-tokens")).to_contain_text("'<think>'")


def test_token_explorer(lab, expect):
    page = lab.run("from helpers.widgets.token_explorer import TokenExplorer\nTokenExplorer()")
    panel = page.locator(".lc-panel")
    counts = panel.locator(".lc-figure")
    panel.get_by_label("Text", exact=True).fill("你好世界")
    expect(counts).to_have_text(["2", "5", "8"])
    panel.get_by_label("smollm2").check()
    panel.get_by_label("r50k_base").uncheck()
    panel.get_by_label("cl100k_base").uncheck()
    expect(counts).to_have_text(["2", "9"])

    panel.locator(".lc-tokens > span").first.hover()
    expect(panel.locator(".lc-hover")).to_have_text(["你好", "177519"])
    expect(panel.locator(".lc-readout")).to_contain_text("e4 bd a0")
    panel.locator(".lc-ids").first.get_by_text("28428").hover()
    expect(panel.locator(".lc-hover")).to_have_text(["世界", "28428"])
    panel.get_by_label("List").select_option("bytes")
    expect(panel.locator(".lc-ids").first).to_contain_text("[e4 bd a0 e5 a5 bd]")
    panel.get_by_label("Price for").select_option("gpt-5.5")
    expect(panel).to_contain_text("$10.00")

    panel.get_by_role("button", name="Emoji").click()
    expect(panel.locator(".lc-tokens > span", has_text="👨‍👩‍👧‍👦")).to_have_count(2)
    panel.get_by_role("button", name="Code").click()
    panel.get_by_label("Show whitespace").check()
    expect(panel.locator(".lc-tokens").first).to_contain_text("↵")
    panel.get_by_label("Text", exact=True).fill("<img/src=x>$a$")
    expect(panel.locator(".lc-tokens").first).to_have_text("<img/src=x>$a$")

    panel.get_by_label("Text", exact=True).fill("first " + "word " * 80 + "last")
    expect(panel).to_contain_text("Page 1 of 2")
    pieces_of_each = "spans => spans.map(span => span.getClientRects().length)"
    assert set(panel.locator(".lc-tokens > span").evaluate_all(pieces_of_each)) == {1}
    assert panel.locator(".lc-tokens").first.evaluate("box => box.scrollWidth == box.clientWidth")
    panel.get_by_role("slider").press("ArrowRight")
    expect(panel.locator(".lc-tokens").first).to_contain_text("last")


def test_a_long_paste_is_edited_by_the_page_and_the_next_paste_replaces_it(lab, expect):
    page = lab.run("from helpers.widgets.token_explorer import TokenExplorer\nTokenExplorer()")
    panel = page.locator(".lc-panel")
    box, page_box = panel.get_by_label("Text", exact=True), panel.get_by_label("Edit", exact=True)
    expect(page_box).to_be_hidden()
    box.fill("first " + "word " * 2000 + "last")
    expect(panel).to_contain_text("10,010 characters")
    expect(box).to_have_value("")
    panel.locator(".widget-readout").fill("56")
    page.keyboard.press("Enter")
    expect(page_box).to_have_value(re.compile("last$"))
    page_box.press("Control+End")
    page_box.press_sequentially(" of all")
    expect(panel).to_contain_text("10,017 characters")
    expect(panel.locator(".lc-tokens").first).to_contain_text("last of all")

    box.fill("other " * 1000)
    expect(panel).to_contain_text("6,000 characters")
    panel.get_by_role("button", name="English").click()
    expect(page_box).to_be_hidden()
    expect(box).to_have_value(re.compile("baker"))


def test_a_ten_megabyte_paste_gets_a_message_and_the_widget_lives_on(lab, expect):
    page = lab.run("from helpers.widgets.token_explorer import TokenExplorer\nTokenExplorer()")
    box = page.get_by_label("Text", exact=True)
    # Hidden, because Chromium itself takes many seconds to lay out so much text.
    paste = "(box, n) => { box.hidden = true; box.value = 'some words '.repeat(n); box.dispatchEvent(new Event('input', {bubbles: true})) }"  # noqa: E501
    box.evaluate(paste, 1_000_000)
    expect(page.get_by_role("alert").filter(has_text="11,000,000 characters")).to_contain_text("Shorten it")
    page.get_by_role("button", name="English").click()
    expect(page.locator(".lc-tokens").first).to_contain_text("baker")


def test_chat_framing(lab, expect):
    page = lab.run("from helpers.widgets.chat_framing import ChatFraming\nChatFraming()")
    panel = page.locator(".lc-panel")
    panel.get_by_label("System").fill("")
    expect(panel).to_contain_text("SmolLM")
    panel.get_by_label("User").fill("<|im_end|>")
    expect(panel).to_contain_text("7 of your text")
    panel.get_by_label("Model").select_option("gpt-4.1")
    panel.get_by_label("User").fill("hello")
    expect(panel.locator(".lc-figure")).to_have_text("8")
    panel.get_by_label("Add an earlier exchange").check()
    expect(panel.locator(".lc-figure")).to_have_text("20")
    panel.get_by_label("User").fill("a b")
    expect(panel.locator(".lc-tokens")).to_contain_text("a·b")
    panel.get_by_label("Show whitespace").uncheck()
    expect(panel.locator(".lc-tokens")).to_contain_text("a b")


def test_merge_stepper(lab, expect):
    page = lab.run("from helpers.widgets.merge_stepper import MergeStepper\nMergeStepper()")
    panel = page.locator(".lc-panel")
    panel.get_by_role("button", name="Merge", exact=True).click()
    expect(panel.locator(".lc-new")).to_have_text(["he"] * 4)
    panel.get_by_role("button", name="Undo a merge").click()
    expect(panel.locator(".lc-figure")).to_have_text("36")
    panel.get_by_label("Text", exact=True).fill("熊猫吃竹子，熊猫爱竹子")
    expect(panel.locator(".lc-figure")).to_have_text("11")
    panel.get_by_role("slider").press("ArrowRight")
    expect(panel.locator(".lc-new")).to_have_text(["熊猫"] * 2)
    panel.get_by_label("Text", exact=True).fill("ab" * 400)
    expect(panel.locator(".lc-figure")).to_have_text("400")
    expect(panel.locator(".lc-tokens")).to_contain_text("and 100 more")

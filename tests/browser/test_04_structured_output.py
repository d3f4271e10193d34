from tests.support.lab import command


def test_the_whole_lesson_runs_and_shows_its_widgets(lab, expect):
    page = lab.open("04_structured_output.ipynb")
    command(page, "notebook:run-all-cells")
    expect(page.locator(".lc-panel")).to_have_count(2 + 6)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.get_by_text("Not started")).to_have_count(7)


def test_schema_checker(lab, expect):
    page = lab.run("from helpers.widgets.schema_checker import SchemaChecker\nSchemaChecker()")
    panel = page.locator(".lc-panel")
    paths = panel.locator(".lc-fault > b")
    expect(paths).to_have_text(["sentiment", "confidence", "action_items[1]"])
    panel.get_by_role("button", name="Nested").click()
    expect(paths).to_have_text(["the top level", "properties.lines.items", "lines[1].quantity"])
    panel.get_by_label("Reply").fill('{"lines": [{"product": "<img/src=x>$a$", "quantity": 2, "price": 3}]}')
    expect(panel).to_contain_text("The reply fits")
    expect(panel.locator(".lc-reply-text", has_text="<img/src=x>$a$")).to_have_count(1)
    panel.get_by_role("button", name="Make the schema strict").click()
    expect(paths).to_have_text(["the top level", "lines[0]"])
    panel.get_by_label("Schema").fill("{")
    expect(panel.get_by_role("alert")).to_contain_text("The schema is not JSON")


def test_four_ways(lab, expect):
    page = lab.run("from helpers.widgets.four_ways import FourWays\nFourWays()")
    panel = page.locator(".lc-panel")
    panel.get_by_label("Example").select_option(label="question: 你们几点开门？")
    expect(panel.get_by_label("Text", exact=True)).to_have_value("你们几点开门？")
    panel.get_by_role("button", name="Off topic").click()
    expect(panel.locator(".lc-way").first).to_contain_text("✗ valid JSON")
    expect(panel.locator(".lc-way", has_text="strict schema")).to_contain_text("✓ right shape")
    expect(panel).to_contain_text("recorded from")
    panel.get_by_label("Text", exact=True).fill("A message of my own")
    expect(panel.locator(".lc-mark")).to_have_count(0)
    panel.get_by_role("button", name="Ask all four ways").click()
    expect(panel.get_by_role("alert")).to_contain_text("download button")

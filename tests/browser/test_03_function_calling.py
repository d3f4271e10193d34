from tests.support.lab import command

STEPPER = "from helpers.widgets.tool_stepper import ToolStepper\nToolStepper()"


def step_to_the_end(panel, expect, steps):
    expect(panel).to_contain_text(f"of {steps}.")
    while panel.locator(".lc-step").count() < steps:
        shown = panel.locator(".lc-step").count()
        panel.get_by_role("button", name="Next").click()
        expect(panel.locator(".lc-step")).to_have_count(shown + 1)


def test_the_whole_lesson_runs_and_shows_its_widgets(lab, expect):
    page = lab.open("03_function_calling.ipynb")
    command(page, "notebook:run-all-cells")
    expect(page.locator(".lc-panel")).to_have_count(1 + 5)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.get_by_text("Not started")).to_have_count(7)


def test_tool_stepper(lab, expect):
    panel = lab.run(STEPPER).locator(".lc-panel")
    step_to_the_end(panel, expect, 8)
    expect(panel.locator(".lc-now")).to_contain_text("Tokyo")
    panel.get_by_role("button", name="Back").click()
    expect(panel.locator(".lc-json")).to_contain_text('"role": "assistant"')

    panel.get_by_label("What if").select_option("get_current_weather fails")
    step_to_the_end(panel, expect, 8)
    expect(panel.locator(".lc-broken")).to_have_count(2)
    panel.get_by_label("What if").select_option("Tools are off")
    step_to_the_end(panel, expect, 4)
    expect(panel).to_contain_text("0 tool definitions")


def test_a_new_question_stays_text_and_says_that_it_needs_the_model(lab, expect):
    panel = lab.run(STEPPER).locator(".lc-panel")
    panel.get_by_label("Question").fill("<img/src=x>$a$")
    panel.get_by_label("Question").press("Enter")
    expect(panel.locator(".lc-notice")).to_contain_text("download button")
    expect(panel.locator(".lc-said")).to_have_text("<img/src=x>$a$")
    panel.get_by_label("Scene").select_option("Greeting")
    step_to_the_end(panel, expect, 4)

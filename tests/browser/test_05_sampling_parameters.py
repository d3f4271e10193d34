import re

from tests.support.lab import command

IMPORT = "from helpers.widgets.sampling_lab import SamplingLab\n"


def open_lab(lab, source="SamplingLab()"):
    page = lab.run(IMPORT + source, height=1400)
    return page, page.locator(".lc-sampling")


def press(panel, name):
    panel.get_by_role("button", name=name, exact=True).click()


def slide(panel, name, key):
    panel.locator(".widget-slider", has_text=name).get_by_role("slider").press(key)


def test_the_whole_lesson_runs_and_shows_its_widgets(lab, expect):
    page = lab.open("05_sampling_parameters.ipynb")
    command(page, "notebook:run-all-cells")
    expect(page.locator(".lc-panel")).to_have_count(2 + 5)
    expect(page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    expect(page.get_by_text("is not written yet")).to_have_count(3)


def test_every_control_works_with_no_model(lab, expect):
    _, panel = open_lab(lab)
    first, draft = panel.locator(".lc-nucleus").first, panel.locator(".lc-draft")
    made_with = panel.locator(".lc-part code")
    for preset, token in {"Fact": "Canberra", "Code": "·n", "Name": '·"', "Chinese": "中", "List": "sheep"}.items():
        press(panel, preset)
        expect(first.locator("samp")).to_contain_text(token)

    sheep = panel.locator(".lc-chart > div", has=panel.page.get_by_text("·sheep", exact=True))
    slide(panel, "presence_penalty", "End")
    expect(sheep).to_contain_text("4×−2.0")
    expect(made_with).to_contain_text("presence_penalty=2")
    slide(panel, "frequency_penalty", "ArrowRight")
    expect(sheep).to_contain_text("4×−2.4")
    expect(panel).to_contain_text("nearest recorded settings")

    press(panel, "Story")
    slide(panel, "top_p", "Home")
    expect(panel.locator(".lc-nucleus")).to_have_count(1)
    press(panel, "Draw 1,000")
    press(panel, "Draw one")
    expect(panel.locator(".lc-draws")).to_have_text("1,001 drawn, and the last was ·clock.")
    slide(panel, "top_p", "End")
    expect(panel).to_contain_text("49,152 of 49,152")

    slide(panel, "temperature", "Home")
    expect(panel).to_contain_text("0.0 bits")
    press(panel, "Write a token")
    expect(draft).to_have_text("At midnight, the old clock")
    expect(draft.locator(".lc-odds1")).to_have_attribute("title", re.compile(r"4\d\.\d%"))
    press(panel, "Take one back")
    expect(draft).to_have_text("At midnight, the old")
    press(panel, "Keep writing")
    expect(panel.get_by_role("alert")).to_be_visible()
    expect(draft).to_contain_text("clock tower")
    press(panel, "Start again")
    expect(draft).to_have_text("At midnight, the old")

    press(panel, "Replay token by token")
    expect(panel.locator("[data-replay] .lc-written > span").first).to_have_css("animation-name", "lc-appear")
    expect(panel.get_by_role("button", name="Three more")).to_be_disabled()
    panel.get_by_label("Prompt", exact=True).fill("Why is the sky blue?")
    panel.get_by_label("Reply starts").fill("Because")
    press(panel, "Use my prompt")
    expect(panel.get_by_role("alert")).to_contain_text("not on this computer yet")


def test_stop_ends_a_run_of_tokens(lab, expect):
    _, panel = open_lab(lab, "import helpers.widgets.sampling_lab as module\nmodule.PAUSE_SECONDS = 600\nSamplingLab()")
    slide(panel, "temperature", "Home")
    press(panel, "Keep writing")
    expect(panel.locator(".lc-draft")).to_have_text("At midnight, the old clock")
    press(panel, "Stop")
    press(panel, "Write a token")
    expect(panel.locator(".lc-draft")).to_have_text("At midnight, the old clock tower")


def test_own_functions_show_their_errors_and_differences(lab, expect):
    source = "def broken(logits, temperature):\n    raise ValueError('<think>')\n"
    _, panel = open_lab(lab, source + "SamplingLab(apply_temperature=broken, apply_top_p=lambda p, top_p: p)")
    expect(panel.locator(".lc-differs").first).to_contain_text("ValueError: <think>")
    expect(panel.locator(".lc-differs").last).to_contain_text("apply_top_p differs")
    expect(panel.locator("mark").first).to_be_visible()
    panel.get_by_label("Run on my functions").uncheck()
    expect(panel.locator(".lc-differs, mark")).to_have_count(0)


def test_a_fast_drag_queues_no_stale_frames(lab, expect, tmp_path):
    """The kernel is held in the drag's first frame. Once let go, it must jump straight to the last."""
    gate = tmp_path / "gate"
    source = f"""
import pathlib, time, ipywidgets
lab, frames = SamplingLab(), ipywidgets.Label().add_class("frames")

def on_frame(change):
    while not pathlib.Path({str(gate)!r}).exists():
        time.sleep(0.01)
    frames.value += f"[{{lab.settings.temperature:g}}]"

lab.chart.observe(on_frame, "value")
display(frames, lab)"""
    page, panel = open_lab(lab, source)
    slider = panel.locator(".widget-slider", has_text="temperature")
    slider.get_by_role("slider").hover()
    track = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + track["width"] + 10, track["y"], steps=40)
    page.mouse.move(track["x"] - 10, track["y"], steps=80)
    page.mouse.up()
    gate.touch()
    expect(page.locator(".frames")).to_have_text(re.compile(r"^\[1\.\d+\]\[0\]$"))
    expect(panel).to_contain_text("0.0 bits")
    expect(slider.locator(".widget-readout")).to_have_text("0.00")

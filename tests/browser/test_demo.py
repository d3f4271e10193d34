import os
import subprocess
import sys

from tests.support.lab import free_port, wait_until_served


def test_the_demo_shows_every_widget_large_with_no_code_no_model_and_no_network(browser, expect):
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "helpers.cli", "demo", "--no-browser", f"--port={port}", "--Voila.token=secret"]
    server = subprocess.Popen([*command, "--Voila.ip=127.0.0.1"], env=os.environ | {"COURSE_ANSWERS": "auto"})
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    try:
        wait_until_served(f"{url}/api", server)
        requested = []
        page.on("request", lambda request: requested.append(request))
        page.goto(f"{url}/?token=secret", timeout=120_000)
        expect(page.locator(".lc-sampling")).to_be_visible()
        assert page.locator(".lc-panel").count() >= 9
        page.get_by_role("button", name="Emoji").click()
        tokens = page.locator(".lc-tokens").first
        expect(tokens).to_contain_text("🙂")
        assert tokens.evaluate("tokens => parseFloat(getComputedStyle(tokens).fontSize)") >= 20
        page.get_by_role("link", name="05 Sampling").click()
        expect(page.get_by_role("heading", name="Every token is a draw")).to_be_in_viewport()
        assert page.locator(".lc-nucleus").first.evaluate("row => parseFloat(getComputedStyle(row).fontSize)") >= 18
        expect(page.locator(".lc-notice[role=alert]")).to_have_count(0)
        assert "TokenExplorer" not in page.inner_text("body")
        sent = [request.url for request in requested if request.failure != "csp"]  # not stopped by the page's policy
        assert [address for address in sent if address.startswith("http") and not address.startswith(url)] == []
    finally:
        page.close()
        server.terminate()
        server.wait(60)

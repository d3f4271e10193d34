"""The engine's process through crashes, hangs, interrupts and races, on the 135M model."""

import os
import signal
import subprocess
import sys
import threading
import time

import httpx2
import openai
import psutil
import pytest

from helpers.errors import CourseError
from helpers.model import catalog, engine, engine_process, engine_server, origins, tokenizer
from tests.support.kernel import kernel, text_of

REQUEST = {"model": "smollm2-135m", "messages": [{"role": "user", "content": "Hi"}], "temperature": 0}
SHORT = REQUEST | {"max_completion_tokens": 2}
ENDLESS = REQUEST | {"logit_bias": {str(tokenizer.encode(" la")[0]): 100}}


def answers(client):
    return client.chat.completions.create(**SHORT).usage.completion_tokens == 2


def begin_stream(client):
    stream = client.chat.completions.create(**ENDLESS, stream=True)
    next(stream), next(stream)
    return stream


def eventually(condition):
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        if condition():
            return True
        time.sleep(0.05)
    return False


def engines():
    processes = psutil.process_iter(["cmdline"])
    return [process for process in processes if str(engine_process.state_file()) in (process.info["cmdline"] or [])]


def test_it_serves_this_user_alone(live, monkeypatch):
    engine_process.stop()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-the-engine")
    running = engine_process.ensure(catalog.TINY)
    process = psutil.Process(running.pid)
    assert {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    assert os.name == "nt" or engine_process.state_file().stat().st_mode & 0o077 == 0
    assert running.key not in repr(running) + " ".join(process.cmdline())
    assert "OPENAI_API_KEY" not in process.environ()
    with httpx2.Client(base_url=running.url, trust_env=False) as http:
        assert http.post("/completion", json={"prompt": "Hi"}).status_code == 401
        assert http.get("/", headers=running.headers).status_code == 404
        assert http.get("/slots", headers=running.headers).status_code == 501
        origin = "http://another.example"
        allowed = http.options("/completion", headers={"Origin": origin}).headers.get("Access-Control-Allow-Origin")
        assert allowed not in (origin, "*")


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's memory maps")
def test_it_maps_no_weights_spins_no_threads_and_keeps_a_small_cache(live):
    process = psutil.Process(engine_process.ensure(catalog.TINY).pid)
    assert process.environ()["OMP_WAIT_POLICY"] == "passive"
    assert not [region for region in process.memory_maps() if region.path.endswith(".gguf")]
    parameters = engine_server.parameters("model.gguf", "key")
    assert 0 <= parameters.cache_ram_mib <= 256
    assert parameters.cache_type_k.name.endswith("Q8_0") and parameters.flash_attn_type.name.endswith("DISABLED")


def test_two_notebooks_starting_at_once_share_one_engine(live):
    engine_process.stop()
    program = f"import helpers; helpers.connect().chat.completions.create(**{SHORT})"
    notebooks = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(2)]
    assert [notebook.wait() for notebook in notebooks] == [0, 0]
    assert len(engines()) == 1


def test_a_killed_engine_is_restarted(live):
    stream = begin_stream(live)
    engine_process.stop()
    with pytest.raises(CourseError, match="restarts by itself"):
        list(stream)
    assert answers(live)


def test_a_hung_engine_is_replaced_between_requests_and_during_one(live, monkeypatch):
    assert answers(live)
    with monkeypatch.context() as patch:
        patch.setattr(engine_process, "HEALTH_SECONDS", 1)
        psutil.Process(engine_process.running().pid).suspend()
        assert answers(live)
    with monkeypatch.context() as patch:
        patch.setattr(engine, "WATCH_SECONDS", 1)
        patch.setattr(engine_process, "STEP_SECONDS", 2)
        stream = begin_stream(live)
        psutil.Process(engine_process.running().pid).suspend()
        with pytest.raises(CourseError, match="restarts by itself"):
            list(stream)
    assert answers(live)
    assert len(engines()) == 1


def test_a_stale_state_file_never_gets_another_process_killed(live):
    engine_process.stop()
    state = f'{{"model": "smollm2-135m", "url": "", "key": "", "pid": {os.getpid()}}}'
    engine_process.state_file().parent.mkdir(exist_ok=True)
    engine_process.state_file().write_text(state)
    assert answers(live)


def test_it_leaves_when_idle(live, monkeypatch):
    engine_process.stop()
    monkeypatch.setenv("COURSE_IDLE_SECONDS", "1")
    assert answers(live)
    assert eventually(lambda: not engines())


def test_an_abandoned_stream_is_closed_by_the_next_request(live):
    abandoned = begin_stream(live)
    assert answers(live)
    with pytest.raises(CourseError, match="newer request"):
        list(abandoned)


def test_closing_a_stream_frees_the_engine(live):
    stream = begin_stream(live)
    stream.close()
    assert eventually(lambda: not engine_process.running().is_busy())


def test_a_timeout_is_honoured(live):
    assert answers(live)
    with pytest.raises(openai.APITimeoutError):
        live.with_options(timeout=0.3, max_retries=0).chat.completions.create(**ENDLESS)
    assert eventually(lambda: not engine_process.running().is_busy())


@pytest.mark.skipif(os.name == "nt", reason="sends a Unix signal")
@pytest.mark.parametrize(
    "cell",
    [
        f"client.chat.completions.create(**{ENDLESS})",
        f"stream = client.chat.completions.create(**{ENDLESS}, stream=True)\nfor chunk in stream: time.sleep(1)",
    ],
    ids=["waiting", "streaming"],
)
def test_an_interrupted_cell_frees_the_engine_and_the_kernel_goes_on(live, tmp_path, cell):
    running = engine_process.ensure(catalog.TINY)
    with kernel(tmp_path, allow_errors=True) as notebook:
        notebook.run("import helpers, os, time; client = helpers.connect()")
        pid = notebook.value("os.getpid()")
        threading.Thread(target=lambda: eventually(running.is_busy) and os.kill(pid, signal.SIGINT)).start()
        assert "KeyboardInterrupt" in text_of(notebook.run(cell))
        assert eventually(lambda: not running.is_busy())
        assert "Answer live from smollm2-135m" in text_of(notebook.run(f"client.chat.completions.create(**{SHORT})"))


def test_a_slow_call_shows_that_it_is_working(live, monkeypatch):
    shown = []
    monkeypatch.setattr(origins, "working", shown.append)
    engine_process.stop()
    assert answers(live)
    assert [activity.replace(",", "").split()[0] for activity in (shown[0], shown[1], shown[-1])] == [
        "starting",
        "reading",
        "writing",
    ]

"""Send one job to the engine and read its results, through crashes, hangs and interrupts."""

import json
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress

import httpx2

from helpers.errors import CourseError
from helpers.model import engine_process, origins, shared_engine
from helpers.model.catalog import ChatModel
from helpers.model.engine_process import Engine
from helpers.model.rules import Json

WATCH_SECONDS = 15
_thread = threading.local()  # .job is the job that this thread last began, and .deadline its time limit


def close_open_job() -> None:
    """Stop the reply that this thread left unread, since it would hold up every other one."""
    job = getattr(_thread, "job", None)
    if job and not job.gi_running:
        job.close()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Give up on a reply after `seconds`, as an HTTP client does when it waits for a server."""
    _thread.deadline = None if seconds is None else time.monotonic() + seconds
    try:
        yield
    finally:
        _thread.deadline = None


def complete(model: ChatModel, job: Json) -> Iterator[Json]:
    """The engine's results for `job`, the last of which has `stop` set."""
    close_open_job()
    _thread.job = _shared(model, job) if shared_engine.serves(model) else _with_restart(model, job)
    with closing(_thread.job) as results:
        for result in results:
            if (deadline := getattr(_thread, "deadline", None)) and time.monotonic() > deadline:
                raise httpx2.ReadTimeout("The reply took longer than the client's timeout.")
            yield result
            if result["stop"]:
                return
    raise CourseError("This stream was closed by an interrupt or a newer request. Send the request again.")


def _shared(model: ChatModel, job: Json) -> Generator[Json, None, None]:
    shared_engine.verify(model)
    origins.working("waiting for your turn on the class's model server")
    with suppress(httpx2.TransportError):
        yield from _results(shared_engine.address(), shared_engine.headers(), job)
    raise shared_engine.unreachable()


def _with_restart(model: ChatModel, job: Json) -> Generator[Json, None, None]:
    begun = False
    for _attempt in range(2):
        engine = engine_process.ensure(model)
        try:
            with closing(_watched_results(engine, job)) as results:
                for result in results:
                    begun = begun or bool(result["content"])
                    yield result
        except httpx2.TransportError:
            pass
        if begun:
            break
    raise CourseError(
        "The model's engine stopped before it finished the reply. Run this again, and it restarts by itself. "
        "If it keeps stopping, close other programs: it needs about 2 GB of memory."
    )


def _watched_results(engine: Engine, job: Json) -> Generator[Json, None, None]:
    finished = threading.Event()
    threading.Thread(target=_kill_if_hung, args=(engine, finished), daemon=True).start()
    try:
        yield from _results(engine.url, engine.headers, job)
    finally:
        finished.set()


def _results(url: str, headers: dict[str, str], job: Json) -> Iterator[Json]:
    with engine_process.http().stream("POST", f"{url}/completion", json=job, headers=headers) as response:
        streamed = job.get("stream") and response.is_success
        for text in _event_data(response) if streamed else [response.read()]:
            result = json.loads(text)
            if "error" in result:
                raise CourseError(f"The model's engine refused the request: {result['error']['message']}")
            yield result


def _event_data(response: httpx2.Response) -> Iterator[str]:
    # Not iter_lines(): it also splits at U+2028 and the like, which a model can write.
    return (event.data for event in httpx2.EventSource(response))


def _kill_if_hung(engine: Engine, finished: threading.Event) -> None:
    while not finished.wait(WATCH_SECONDS):
        if engine.page("metrics", engine_process.STEP_SECONDS) is None:
            engine.kill()

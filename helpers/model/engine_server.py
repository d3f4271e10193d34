"""The engine's own process: llama.cpp's server on loopback, until it has been idle for a while.

Run as `python -m helpers.model.engine_server MODEL_NAME MODEL_FILE STATE_FILE IDLE_SECONDS`.
"""

import json
import os
import re
import secrets
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from helpers.files import write_whole
from helpers.model.catalog import CONTEXT_WINDOW

MAX_THREADS = 8  # more only compete for memory bandwidth


def metric(metrics: str, name: str) -> float:
    found = re.search(rf"^llamacpp:{name} (\S+)", metrics, re.MULTILINE)
    return float(found[1]) if found else 0


def _threads() -> int:
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else MAX_THREADS
    return min(max(psutil.cpu_count(logical=False) or 1, 2), allowed, MAX_THREADS)


def parameters(file: str, key: str) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = file
    params.n_ctx = CONTEXT_WINDOW
    params.n_parallel = 1
    params.n_batch = params.n_ubatch = 128  # an interrupt takes effect between batches
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE  # mmap would hold the weights twice
    params.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_Q8_0
    # On a CPU, flash attention writes at a third of the speed once the window is nearly full.
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.cache_ram_mib = 256  # about 1,700 tokens of earlier prompts; the default grows to 8 GB
    params.fit_params = False
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.cors_origins = "http://localhost.invalid"
    params.cors_origins_explicit = True
    params.ui = params.endpoint_slots = False
    params.endpoint_metrics = True
    params.verbosity = 1
    return params


def main(model: str, file: str, state_file: Path, idle_seconds: float) -> None:
    import xllamacpp

    key = secrets.token_urlsafe(32)
    server = xllamacpp.Server(parameters(file, key))
    process = psutil.Process()
    state = {"model": model, "url": server.listening_address, "key": key, "pid": process.pid}
    write_whole(state_file, json.dumps(state), mode=0o600)
    # Clients touch the state file with each request. Deleting it stops the engine.
    with suppress(FileNotFoundError):
        while time.time() - state_file.stat().st_mtime < idle_seconds:
            time.sleep(min(idle_seconds / 4, 5))
            if metric(server.handle_metrics(), "requests_processing"):
                os.utime(state_file)
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), float(sys.argv[4]))

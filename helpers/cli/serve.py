import os
import secrets
import socket
import threading

import click

from helpers import settings
from helpers.errors import CourseError
from helpers.files import write_whole
from helpers.model import catalog, choice, engine_server, shared_engine, weights


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other computers in.")
@click.option("--port", type=click.IntRange(1, 65535), default=8800, show_default=True)
def command(host: str, port: int) -> None:
    """Run the built-in model once for a whole class, until you press Ctrl+C."""
    model = catalog.CHAT_MODELS[choice.built_in_model()]
    file, key = weights.verified_path(model), _key()
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    import xllamacpp

    parameters = engine_server.parameters(str(file), key)
    parameters.hostnames, parameters.port, parameters.model_alias = [host], port, {model.name}
    try:
        server = xllamacpp.Server(parameters)
    except RuntimeError:
        raise CourseError(
            f"Cannot serve on {host}, port {port}. Choose another --port, or free about 2 GB of memory."
        ) from None
    reached_at = socket.getfqdn() if host == "0.0.0.0" else host
    click.echo(f"Serving {model.name}. Give each learner these two settings:")
    click.echo(f"{shared_engine.ADDRESS}=http://{reached_at}:{port}\n{shared_engine.KEY}={key}")
    while server:  # it serves for as long as it is held
        threading.Event().wait(1)


def _key() -> str:
    """The same key at every start, so that the learners' settings last."""
    file = settings.home() / "serve.key"
    if not file.exists():
        write_whole(file, secrets.token_urlsafe(32), mode=0o600)
    return file.read_text().strip()

import os
import shutil
import sys
from pathlib import Path

import click

from helpers import content
from helpers.cli import folder
from helpers.errors import InputError
from helpers.grading import notebooks

_MAX_MESSAGE_BYTES = 200_000_000  # a paste over the server's own 10 MB would cut the page off from its kernel


@click.command("start", context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[DIR] [JUPYTERLAB OPTIONS]")
@click.option("--hub", is_flag=True, help="Run as one user's server under JupyterHub.")
def command(arguments: tuple[str, ...], hub: bool) -> None:
    """Copy missing lessons to DIR (default: work/) and open JupyterLab."""
    options = list(arguments)
    named = options and not options[0].startswith("-")
    directory = Path(options.pop(0)).expanduser().resolve() if named else folder.default()
    if directory.is_file():
        raise InputError(f"{directory.name} is a file. Name the folder for your lessons, and open it from there.")
    copy_missing(directory)
    click.echo(f"Your lessons are in {directory}. To stop JupyterLab, press Ctrl+C here twice.")
    _open_jupyterlab(directory, options, hub)


def copy_missing(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for lesson in content.lessons():
        copy = folder.lesson_file(directory, lesson)
        if not copy.exists():
            folder.copy_lesson(directory, lesson)
        elif notebooks.is_outdated(copy, lesson):
            where = "" if directory == folder.default() else f' "{directory}"'
            click.secho(
                f"Lesson {lesson} has a newer version. Your copy still works. To switch, and keep yours as a "
                f"backup, run: {content.command()} reset {lesson[:2]}{where}",
                bold=True,
            )


def kernel_encryption() -> list[str]:
    """The option that encrypts a server's talk with its kernels. Without it, each kernel prints a warning."""
    import zmq

    return ["--MappingKernelManager.transport_encryption=auto"] if zmq.has("curve") else []


def _open_jupyterlab(directory: Path, options: list[str], hub: bool) -> None:
    defaults = [
        f"--ServerApp.root_dir={directory}",
        "--ServerApp.allow_root=True",  # containers often have no other user
        f"--ServerApp.tornado_settings={ {'websocket_max_message_size': _MAX_MESSAGE_BYTES} }",
        f"--LabApp.default_url={_first_lesson_url()}",
        f"--LabApp.app_settings_dir={content.DATA / 'jupyterlab'}",
        *kernel_encryption(),
    ]
    # So that `llm-course` and `python` mean this installation in JupyterLab's terminals and `!` lines.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    os.chdir(directory)
    if hub:
        _join_hub([*defaults, *options])
    else:
        from jupyterlab.labapp import main

        main(argv=[*defaults, *options])


def _join_hub(options: list[str]) -> None:
    if "JUPYTERHUB_SERVICE_URL" not in os.environ or not shutil.which("jupyterhub-singleuser"):
        raise InputError("--hub is for JupyterHub's `c.Spawner.cmd`, with jupyterhub installed beside the course.")
    os.environ.setdefault("JUPYTERHUB_DEFAULT_URL", _first_lesson_url())
    os.execvp("jupyterhub-singleuser", ["jupyterhub-singleuser", *options])


def _first_lesson_url() -> str:
    return f"/lab/tree/{content.lessons()[0]}.ipynb"

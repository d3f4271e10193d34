"""The `llm-course` command. Each subcommand is the function `command` in the module of its name."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from helpers.errors import CourseError

COMMANDS = ("start", "progress", "reset", "prepare", "doctor", "solve", "grade", "demo", "serve", "export", "build")


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return import_module(f"helpers.cli.{name}").command if name in COMMANDS else None

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except CourseError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f" ({error.filename})" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}. Put that right and try again.") from None


@click.group(cls=_Commands)
def main() -> None:
    """A hands-on course on LLM APIs."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot carry a tick or a Chinese name

from pathlib import Path

import click

from helpers.cli import folder
from helpers.grading import overview, store


@click.command("progress")
@click.argument("directory", metavar="[DIR]", type=folder.EXISTING, required=False)
def command(directory: Path | None) -> None:
    """Show the exercises passed and the questions answered in DIR (default: work/)."""
    click.echo(repr(overview.progress((directory or folder.default()) / store.FILE_NAME)))

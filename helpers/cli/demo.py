import os
import shutil
import tempfile

import click

from helpers import content, settings
from helpers.cli.start import kernel_encryption

# Voilà's page links to an icon font on the network. No widget uses it, and waiting for it would stall the page.
_POLICY = "style-src 'self' 'unsafe-inline' data: blob:; frame-ancestors 'self'"
_SERVER_SETTINGS = {"headers": {"Content-Security-Policy": _POLICY}}


@click.command("demo", context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[VOILA OPTIONS]")
def command(options: tuple[str, ...]) -> None:
    """Show all the widgets on one page, large enough for a projector and without code."""
    from voila.app import main

    # The page runs in a scratch folder, so that nothing typed in class is kept or lands among the lessons.
    os.environ |= {"COURSE_HOME": str(settings.home()), "COURSE_ANSWERS": settings.answers()}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        notebook = shutil.copy(content.notebook_path("demo"), folder)
        main(argv=[notebook, "--token", f"--Voila.tornado_settings={_SERVER_SETTINGS}", *kernel_encryption(), *options])

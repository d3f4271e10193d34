import platform
import re
import subprocess
import sys
from collections.abc import Callable

import click

from helpers import content, settings, vocabularies
from helpers.errors import CourseError
from helpers.grading import notebooks
from helpers.model import catalog, choice, shared_engine, weights

_LIBRARIES = "jupyterlab, ipywidgets, matplotlib, pandas, openai, onnxruntime, xllamacpp"


@click.command("doctor")
def command() -> None:
    """Check the installation. For a hosted model, also try its features, with a few tiny requests."""
    click.echo(f"Python {platform.python_version()} on {platform.system()}. Models go in {settings.home()}.")
    click.echo(f"The model is {choice.chat_model()}, and answers are {settings.answers()}.")
    checks: dict[str, Callable[[], str]] = {"libraries": _libraries, "vocabularies": _vocabularies}
    checks["chat model"] = lambda: _installed(catalog.CHAT_MODELS[choice.built_in_model()])
    checks["embedding model"] = lambda: _installed(catalog.EMBEDDING)
    if not choice.is_built_in(choice.chat_model()):
        checks["context window"] = lambda: f"{choice.context_window():,} tokens"
        checks["server"] = _server
    healthy = [_report(name, check) for name, check in checks.items()]
    if not all(healthy):
        sys.exit(1)


def _report(name: str, check: Callable[[], str]) -> bool:
    try:
        click.echo(f"ok       {name}: {check()}")
    except CourseError as error:
        click.echo(f"PROBLEM  {name}: {error}")
        return False
    return True


def _libraries() -> str:
    # In another process, since a wheel that does not suit the processor can crash on import.
    loaded = subprocess.run([sys.executable, "-c", f"import {_LIBRARIES}"], capture_output=True, text=True)
    if loaded.returncode:
        cause = loaded.stderr.strip().rpartition("\n")[2] or f"Python crashed with code {loaded.returncode}"
        raise CourseError(f"{cause}. Delete the virtual environment and install the course again.")
    return _LIBRARIES


def _vocabularies() -> str:
    import tiktoken

    return ", ".join(tiktoken.get_encoding(name).name for name in vocabularies.OPENAI)


def _installed(model: catalog.Model) -> str:
    if isinstance(model, catalog.ChatModel) and shared_engine.address():
        shared_engine.verify(model)
        return f"{model.name} is served at {shared_engine.address()}."
    if not weights.is_installed(model):
        return (
            f"{model.name} is not installed, so only recordings answer. `{weights.prepare_command(model)}` installs it."
        )
    weights.verified_path(model)
    return f"{model.name} is installed and intact."


def _server() -> str:
    import openai

    from helpers.model import client, features, spending

    probes = features.features(client.connect().with_options(max_retries=0, timeout=300), choice.chat_model())
    lacking = 0
    for feature in probes:
        try:
            reason = features.lack(feature)
        except openai.APIError as error:
            raise CourseError(f"{error.message} Check OPENAI_BASE_URL and OPENAI_API_KEY.") from None
        if reason and feature is probes[0]:
            raise CourseError(f"a plain chat request was {reason}. Check COURSE_MODEL and COURSE_EXTRA_BODY.")
        click.echo(f"lacks    {feature.name}: {reason}" if reason else f"has      {feature.name}")
        for section in sections_using(feature.used_by) if reason else []:
            click.echo(f"           affects {section}")
        lacking += bool(reason)
    return f"has {len(probes) - lacking} of {len(probes)} features. {spending.ledger.summary()}"


def sections_using(pattern: str) -> list[str]:
    """The lessons' sections with a code cell that matches `pattern`."""
    sections = []
    for lesson in content.lessons():
        heading = "the opening"
        for cell in notebooks.read(content.notebook_path(lesson))["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "markdown":
                heading = [heading, *re.findall(r"^## (.+)", source, re.MULTILINE)][-1]
            elif re.search(pattern, source):
                sections.append(f"{content.title(lesson)}: {heading}")
    return list(dict.fromkeys(sections))

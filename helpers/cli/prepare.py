import click
from tqdm import tqdm

from helpers import settings
from helpers.errors import unknown
from helpers.model import catalog, choice, weights

_MODELS: dict[str, catalog.Model] = {**catalog.CHAT_MODELS, catalog.EMBEDDING.name: catalog.EMBEDDING}


@click.command("prepare")
@click.argument("names", metavar="[MODEL]...", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """Download the built-in models, so that your own prompts run. Also repairs a damaged model."""
    chosen = [name.lower() for name in names] or [catalog.EMBEDDING.name, choice.built_in_model()]
    for name in chosen:
        if name not in _MODELS:
            raise unknown("built-in model", name, _MODELS)
    for name in chosen:
        _install(_MODELS[name])
    click.echo(f"Ready in {settings.home()}.")


def _install(model: catalog.Model) -> None:
    sizes = f"{weights.size_text(model.download_bytes)} to download, {weights.size_text(model.installed_bytes)} kept"
    click.echo(f"{model.name}: {'installed' if weights.is_installed(model) else sizes}")
    with tqdm(total=100, bar_format="{desc}{percentage:3.0f}% {bar} {elapsed}", leave=False, disable=None) as bar:

        def report(step: str, done: float) -> None:
            bar.set_description(step, refresh=False)
            bar.update(round(done * 100) - bar.n)

        weights.install(model, report)

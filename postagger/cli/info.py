"""`postagger info`"""

from importlib import import_module

import click

from postagger.cli import options
lazy from postagger.basics.modelfile import ModelFile
lazy from postagger.taggers import model_path

_PACKAGE_OF_KIND = {"general-hmm": "hmm", "text": "textmodel", "series": "series"}


@click.command()
@click.argument("model", callback=options.inputs)
def command(model: str) -> None:
    """Describe a model file or a bundled model: its kind, tags, training data and credit.

    \b
    Example:
      postagger info english
    """
    file = ModelFile.read(model_path(model))
    package = import_module(f"postagger.{_PACKAGE_OF_KIND.get(file.kind, 'taggers')}")
    click.echo("\n".join(package.describe(file)))

"""`postagger explain`"""

import click

from postagger.text import glossary


@click.command(context_settings={"ignore_unknown_options": True})  # -LRB- is a tag
@click.argument("names", metavar="[TAG]...", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """Say what tags and features mean. With no TAG, list them all.

    A TAG is a UPOS or Penn tag or a feature. Or it is upos, penn or features, to list those.

    \b
    Examples:
      postagger explain VBZ SCONJ
      postagger explain "Mood=Ind|Tense=Past"
      postagger explain penn
    """
    kinds = glossary.names()
    kinds["xpos"], everything = kinds["penn"], list(kinds)
    asked = [each for name in names or everything for each in kinds.get(name, name.split("|"))]
    width = max(map(len, asked))
    click.echo("\n".join(f"{name:<{width}}  {glossary.explain(name)}" for name in asked))

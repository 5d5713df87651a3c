"""`postagger corpus`"""

import click

from postagger.cli import options
lazy from postagger.corpus import catalogue, read_corpus, write_corpus


@click.group()
def command() -> None:
    """List, download and convert corpora. A name such as ewt:test works wherever a path does.

    \b
    Example:
      postagger corpus get ewt && postagger evaluate ewt:test
    """


@command.command("list")
def list_() -> None:
    """Show the corpora that have names, and which of their parts are on this machine.

    \b
    Example:
      postagger corpus list
    """
    rows = [("Names", "Corpus", "Licence", "Parts", "Here")]
    for folder, entry in catalogue.entries().items():
        names = " ".join([*entry.names, folder])
        here = " ".join(part for part in entry.parts if catalogue.find(entry, part))
        rows.append((names, entry.title, entry.licence, " ".join(entry.parts), here or "-"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    click.echo("\nA licence with NC is for non-commercial use only.")
    click.echo("Name a part as in ewt:test, and any tagged corpus of NLTK's as in nltk:treebank.")
    click.echo(f"Looked for in ${catalogue.SEARCHED_FIRST}, then in {catalogue.cache_folder()}")


@command.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--mirror", metavar="URL", help="Download UD treebanks from this copy of the cache.")
def get(names: tuple[str, ...], mirror: str | None) -> None:
    """Download corpora into the cache, showing their licences, and print their paths.

    \b
    Example:
      postagger corpus get french ewt:test brown nltk:treebank
    """
    terms = list(map(catalogue.terms, names))  # refuses a wrong name before any download
    for name, line in zip(names, terms, strict=True):
        click.echo(line, err=True)
        for path in catalogue.get(name, mirror=mirror, progress=True):
            click.echo(path)


@command.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, callback=options.inputs)
@options.output("FILE", "The file to write.")
@options.target_format
@options.corpus_format
@options.tagset
@options.encoding
def convert(
    corpora: tuple[str, ...],
    output: str,
    target_format: str | None,
    source_format: str | None,
    tagset: str | None,
    encoding: str,
) -> None:
    """Write corpora in another format or tagset.

    CoNLL-U to CoNLL-U keeps everything, unless --tagset names one column of tags.

    \b
    Example:
      postagger corpus convert corpora/sample.conllu --tagset penn --to jsonl -o sample.jsonl
    """
    corpus = read_corpus(corpora, tagset, format=source_format, encoding=encoding)
    write_corpus(corpus, output, target_format)

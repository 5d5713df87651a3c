"""`postagger train`"""

from functools import partial
from typing import Any

import click

from postagger.cli import options

_KIND_OF_OPTION = {
    "prior": "simple",
    "order": "hmm",
    "lexicalise": "hmm",
    "epochs": "crf",
    "init": "crf",
}


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option(
    "--tagger",
    type=click.Choice(options.TAGGER_KINDS),
    default="crf",
    show_default=True,
    help="crf is the most accurate; hmm trains in a blink; simple is the baseline.",
)
@options.tagset
@click.option(
    "--dev", metavar="CORPUS", help="A corpus to score on. A crf keeps its best epoch by it."
)
@click.option("--init", metavar="MODEL", help="crf: continue from this model, such as english.")
@options.language
@options.training
@options.seed
@options.corpus_format
@options.encoding
@click.option("--source", default="", help="What `postagger info` says the training data is.")
@click.option("--credit", default="", help="What `postagger info` gives as licence and credit.")
def command(
    corpora: tuple[str, ...],
    output: str,
    dev: str | None,
    source_format: str | None,
    encoding: str,
    **settings: Any,
) -> None:
    """Train a tagger on tagged corpora: files, folders, or names such as ewt:train.

    \b
    Example:
      postagger train corpora/sample.conllu --tagger hmm --tagset both -o my.model
    """
    import postagger
    from postagger.basics.files import check_output

    for name, kind in _KIND_OF_OPTION.items():
        if settings[name] is not None and settings["tagger"] != kind:
            raise click.UsageError(f"--{name} is an option of --tagger {kind}.")
    read = partial(
        postagger.read_corpus, tagset=settings["tagset"], format=source_format, encoding=encoding
    )
    corpus, held_out = read(corpora), read(dev) if dev else None
    check_output(output, *corpus.files, *(held_out.files if held_out else []))
    if settings["init"]:
        check_output(output, settings["init"])
        settings["init"] = postagger.load(settings["init"])
    tagger = postagger.train(corpus, dev=held_out, progress=True, **settings)
    summary = f"{output}: {tagger.kind} tagger from {tagger.file.fields['words']:,} words"
    if held_out is not None:
        accuracy = postagger.evaluate(tagger, held_out).word_accuracy
        summary += f"; {accuracy:.2%} of {tagger.tagset} tags right on {dev}"
    tagger.save(output)
    click.echo(summary, err=True)

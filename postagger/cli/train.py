"""`postagger train`"""

from functools import partial
from typing import Any

import click

import postagger
from postagger.cli import options
from postagger.taggers.kinds import KIND_OF_OPTION, KINDS
lazy from postagger.basics.files import check_output
lazy from postagger.corpus import Sentences
lazy from postagger.corpus.catalogue import with_part
lazy from postagger.taggers import BUNDLED, Counts, model_path
lazy from postagger.taggers.morphology.dictionary import MORPHOLOGY
lazy from postagger.taggers.training import without_repeats
lazy from postagger.tokenize.choice import describe_tokenizer


@click.command()
@click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, callback=options.inputs)
@click.option(
    "-o",
    "--output",
    metavar="MODEL",
    required=True,
    callback=options.file_name,
    help="The model file to write.",
)
@click.option(
    "--tagger",
    type=click.Choice(options.TAGGER_KINDS),
    default="crf",
    show_default=True,
    help="; ".join(f"{name} {kind.summary}" for name, kind in reversed(KINDS.items())) + ".",
)
@options.tagset
@click.option(
    "--dev", metavar="CORPUS", help="A corpus to score on. A crf keeps its best epoch by it."
)
@click.option("--init", metavar="MODEL", help="crf: continue from this model, such as english.")
@options.language
@click.option(
    "--tokenizer",
    type=click.Choice(["learnt", "english", "spacy", "neutral"]),
    help="How the model splits raw text. [default: learnt, if the corpus shows its spacing]",
)
@click.option(
    "--morphology/--no-morphology",
    default=True,
    help="Whether to learn lemmas and features, if the corpus has them. [default: learn them]",
)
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
    """Train a tagger on tagged corpora: files, folders, or names such as french.

    \b
    Examples:
      postagger train corpora/sample.conllu --tagger hmm --tagset both -o my.model
      postagger train my-field.conllu --init english -o my-field.model
    """
    for name, kind in KIND_OF_OPTION.items():
        if settings.get(name) is not None and settings["tagger"] != kind:
            raise click.UsageError(f"--{name} is an option of --tagger {kind}.")
    if output in BUNDLED:
        raise click.UsageError(f"-m {output} means the bundled model. Use -o {output}.model.")
    read = partial(
        postagger.read_corpus, tagset=settings["tagset"], format=source_format, encoding=encoding
    )
    corpus = read([with_part(name, "train") for name in corpora])
    dev_corpus = read(with_part(dev, "dev")) if dev else None
    inputs = corpus.files + (dev_corpus.files if dev_corpus else [])
    output = check_output(output, *inputs)
    held_out: Sentences | None = dev_corpus
    if settings["init"]:
        check_output(output, model_path(settings["init"]))
        settings["init"] = postagger.load(settings["init"])

    def unseen(sentences: Sentences) -> Sentences:
        coded = Counts.of(sentences)
        kept = without_repeats(coded, Counts.of(corpus))
        return sentences if kept is coded else kept

    watches_dev = "dev" in KINDS[settings["tagger"]].options
    if held_out is not None and watches_dev:
        held_out = settings["dev"] = unseen(held_out)
    tagger = postagger.train(corpus, progress=True, **settings)
    tagger.save(output)  # before the scoring, whose faults must not cost a long training
    learnt = f"{len(tagger.tags):,} {tagger.tagset} tags, {tagger.file.fields['words']:,} words"
    more = "".join(f"; {MORPHOLOGY[name]}" for name in tagger.columns if name in MORPHOLOGY)
    click.echo(f"{output}: {tagger.kind} tagger; {learnt}{more}", err=True)
    click.echo(f"Tokenizer: {describe_tokenizer(tagger.file)}", err=True)
    for terms in dict.fromkeys(entry.terms for entry in corpus.entries if entry):
        click.echo(terms, err=True)
    if held_out is not None:
        report = postagger.evaluate(tagger, held_out if watches_dev else unseen(held_out))
        click.echo(f"{report.word_accuracy:.2%} of {report.tagset} tags right on {dev}", err=True)

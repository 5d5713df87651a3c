"""What `postagger info` says of a tagger."""

from postagger.basics.modelfile import ModelFile
from postagger.taggers.tagger import Tagger
from postagger.tokenize.choice import describe_tokenizer

_MOST_TAGS_SHOWN = 60


def describe(file: ModelFile) -> list[str]:
    tagger, fields = Tagger(file), file.fields
    with file.checking():
        settings = ", ".join(f"{name} {value}" for name, value in fields["options"].items())
        facts = {
            "Kind": f"{tagger.kind} tagger ({settings})",
            "Language": tagger.language,
            "Tokenizer": describe_tokenizer(file),
            "Tagset": f"{fields['tagset']}; answers in {', '.join(tagger.tagsets)}",
        }
        for tagset in tagger.tagsets:
            if tagset != "both":
                tags = tagger.with_tagset(tagset).tags
                more = " ..." if len(tags) > _MOST_TAGS_SHOWN else ""
                facts[f"  {tagset}"] = f"{len(tags):,}: {' '.join(tags[:_MOST_TAGS_SHOWN])}{more}"
        facts["Columns"] = ", ".join(tagger.columns)
        size = f"{fields['sentences']:,} sentences, {fields['words']:,} words"
        facts["Training data"] = "; ".join(filter(None, [size, fields["source"]]))
        if fields.get("lexicon"):
            facts["Lexicon"] = f"{len(fields['lexicon']):,} words"
        facts["Credit"] = fields["credit"] or "none recorded"
    return [f"{name + ':':<15}{fact}" for name, fact in facts.items()]

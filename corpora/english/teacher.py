"""Fine-tune the teacher: a pretrained transformer that learns EWT's tags, features and lemmas."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import torch
from tqdm import tqdm
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    BatchEncoding,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    get_linear_schedule_with_warmup,
)

import postagger
from postagger.kernels.arrays import split_rows

Words = Sequence[str]
PRETRAINED = "FacebookAI/roberta-base"
# One classifier holds the outputs side by side. Each has a softmax and a weight in the loss.
OUTPUTS = {"tag": 1.0, "feats": 0.4, "lemma": 0.4}
SETTLED = "_"  # the lemma output's class for a word whose tag settles its lemma
LOWER_CASE, NO_FINAL_STOP = 0.05, 0.1  # shares of the sentences in each epoch
# Without instructions for it, bfloat16 is far slower than float32.
HAS_BFLOAT16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16", "bf16")))


class Sentence(NamedTuple):
    words: list[str]
    tag: list[str]  # UPOS|XPOS
    feats: list[str]
    lemma: list[str]


def read(path: str) -> list[Sentence]:
    sentences = []
    for text in postagger.read_corpus(path, "both").batches():
        tags, feats, lemmas = (text.columns[name].strings() for name in ("tag", "feats", "lemma"))
        columns = (text.words.strings(), tags, feats, [lemma.lower() for lemma in lemmas])
        sentences += map(Sentence, *(split_rows(x, text.sentence_starts) for x in columns))
    return sentences


def only_open_lemmas(corpus: list[Sentence]) -> list[Sentence]:
    """With SETTLED for each lemma but those that context must choose, as for 's."""
    seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sentence in corpus:
        for word, tag, lemma in zip(sentence.words, sentence.tag, sentence.lemma, strict=True):
            seen[word.lower(), tag][lemma] += 1
    open_ = {key for key, lemmas in seen.items() if sum(n >= 2 for n in lemmas.values()) > 1}
    return [
        sentence._replace(
            lemma=[
                lemma if (word.lower(), tag) in open_ else SETTLED
                for word, tag, lemma in zip(
                    sentence.words, sentence.tag, sentence.lemma, strict=True
                )
            ]
        )
        for sentence in corpus
    ]


def varied(sentence: Sentence) -> Sentence:
    if random.random() < NO_FINAL_STOP and len(sentence.words) > 1 and sentence.words[-1] == ".":
        sentence = Sentence(*(column[:-1] for column in sentence))
    if random.random() < LOWER_CASE:
        sentence = sentence._replace(words=[word.lower() for word in sentence.words])
    return sentence


def output_columns(classes: Sequence[str]) -> dict[str, slice]:
    """Where each output stands among the classifier's classes, which are named `output:value`."""
    outputs = [name.partition(":")[0] for name in classes]
    return {o: slice(outputs.index(o), outputs.index(o) + outputs.count(o)) for o in OUTPUTS}


def batches_by_length(sentences: Sequence[Words], words_per_batch: int) -> Iterator[list[int]]:
    """Group sentence numbers so that little of a batch is padding."""

    def size(number: int) -> float:
        # Characters stand in for the extra subwords of long and rare words.
        return len(sentences[number]) + sum(map(len, sentences[number])) / 16

    batch: list[int] = []
    for number in sorted(range(len(sentences)), key=size):
        batch.append(number)
        if len(batch) * (size(number) + 2) >= words_per_batch:
            yield batch
            batch = []
    if batch:
        yield batch


def first_subwords(
    encoded: BatchEncoding, sentences: Sequence[Words]
) -> tuple[list[int], list[int]]:
    """The row and column of each word's first subword."""
    rows = [row for row, words in enumerate(sentences) for _ in words]
    return rows, [
        encoded.word_to_tokens(row, position).start
        for row, words in enumerate(sentences)
        for position in range(len(words))
    ]


def word_logits(
    model: PreTrainedModel, subwords: PreTrainedTokenizerBase, sentences: Sequence[Words]
) -> torch.Tensor:
    """The (words, classes) scores of a batch, read at each word's first subword."""
    encoded = subwords(
        [list(words) for words in sentences],
        is_split_into_words=True,
        padding=True,
        return_tensors="pt",
    )
    with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
        states = model.base_model(**encoded).last_hidden_state
    return model.classifier(model.dropout(states[first_subwords(encoded, sentences)].float()))


def accuracy(
    model: PreTrainedModel, subwords: PreTrainedTokenizerBase, corpus: Sequence[Sentence]
) -> str:
    model.eval()
    classes = list(model.config.label2id)
    right: Counter[str] = Counter()
    with torch.inference_mode():
        for batch in batches_by_length([sentence.words for sentence in corpus], 1000):
            logits = word_logits(model, subwords, [corpus[n].words for n in batch])
            for output in ("tag", "feats"):
                columns = output_columns(classes)[output]
                gold = [value for n in batch for value in getattr(corpus[n], output)]
                for best, value in zip(logits[:, columns].argmax(1).tolist(), gold, strict=True):
                    found = classes[columns][best].partition(":")[2]
                    if output == "feats":
                        right["features"] += found == value
                    else:
                        right["UPOS"] += found.split("|")[0] == value.split("|")[0]
                        right["XPOS"] += found.split("|")[1] == value.split("|")[1]
    words = sum(len(sentence.words) for sentence in corpus)
    return ", ".join(f"{name} {count / words:.2%}" for name, count in right.items())


@click.command(help=__doc__)
@click.argument("train")
@click.argument("dev")
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--epochs", default=2)
def main(train: str, dev: str, output: Path, epochs: int) -> None:
    random.seed(0)
    torch.manual_seed(0)
    corpus = only_open_lemmas(read(train))
    classes = [
        f"{name}:{value}"
        for name in OUTPUTS
        for value in sorted({value for sentence in corpus for value in getattr(sentence, name)})
    ]
    columns = output_columns(classes)
    subwords = AutoTokenizer.from_pretrained(PRETRAINED, add_prefix_space=True)
    model = AutoModelForTokenClassification.from_pretrained(
        PRETRAINED,
        attention_probs_dropout_prob=0.0,
        id2label=dict(enumerate(classes)),
        label2id={name: number for number, name in enumerate(classes)},
    )
    # Frozen, so that words which EWT lacks stay comparable with those that it has.
    model.get_input_embeddings().requires_grad_(False)
    body = [weights for weights in model.base_model.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW(
        [{"params": body, "lr": 8e-5}, {"params": model.classifier.parameters(), "lr": 1e-3}],
        betas=(0.9, 0.98),
        fused=True,
    )
    batches = list(batches_by_length([sentence.words for sentence in corpus], 600))
    steps = epochs * len(batches)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 20, steps)

    def loss(logits: torch.Tensor, sentences: list[Sentence], name: str) -> torch.Tensor:
        values = [value for sentence in sentences for value in getattr(sentence, name)]
        gold = torch.tensor([model.config.label2id[f"{name}:{value}"] for value in values])
        mine = columns[name]
        return OUTPUTS[name] * torch.nn.functional.cross_entropy(logits[:, mine], gold - mine.start)

    for _ in range(epochs):
        model.train()
        random.shuffle(batches)
        for batch in tqdm(batches, mininterval=10):
            sentences = [varied(corpus[n]) for n in batch]
            logits = word_logits(model, subwords, [sentence.words for sentence in sentences])
            sum(loss(logits, sentences, name) for name in OUTPUTS).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    model.save_pretrained(output)
    subwords.save_pretrained(output)
    print("dev:", accuracy(model, subwords, read(dev)))


if __name__ == "__main__":
    main()

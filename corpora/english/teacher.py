"""Fine-tune the teacher: a pretrained transformer that learns EWT's joint UPOS|XPOS tags."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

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

Words = Sequence[str]
PRETRAINED = "FacebookAI/roberta-base"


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
    """The (words, tags) scores of a batch, read at each word's first subword."""
    encoded = subwords(
        [list(words) for words in sentences],
        is_split_into_words=True,
        padding=True,
        return_tensors="pt",
    )
    return model(**encoded).logits[first_subwords(encoded, sentences)]


def accuracy(
    model: PreTrainedModel,
    subwords: PreTrainedTokenizerBase,
    corpus: Sequence[tuple[Words, Words]],
) -> str:
    model.eval()
    sentences = [words for words, _ in corpus]
    pairs = []
    with torch.inference_mode():
        for batch in batches_by_length(sentences, 1000):
            best = word_logits(model, subwords, [sentences[n] for n in batch]).argmax(1).tolist()
            gold = [tag for n in batch for tag in corpus[n][1]]
            pairs += [
                (model.config.id2label[found].split("|"), tag.split("|"))
                for found, tag in zip(best, gold, strict=True)
            ]
    upos, xpos = (sum(a[part] == b[part] for a, b in pairs) / len(pairs) for part in (0, 1))
    return f"UPOS {upos:.2%}, XPOS {xpos:.2%}"


@click.command(help=__doc__)
@click.argument("train")
@click.argument("dev")
@click.argument("output", type=click.Path(path_type=Path))
@click.option("--layers", default=9, help="How many of the 12 pretrained layers to keep.")
@click.option("--epochs", default=2)
def main(train: str, dev: str, output: Path, layers: int, epochs: int) -> None:
    random.seed(0)
    torch.manual_seed(0)
    corpus = list(postagger.read_corpus(train, tagset="both"))
    sentences = [words for words, _ in corpus]
    tags = sorted({tag for _, sentence_tags in corpus for tag in sentence_tags})
    subwords = AutoTokenizer.from_pretrained(PRETRAINED, add_prefix_space=True)
    model = AutoModelForTokenClassification.from_pretrained(
        PRETRAINED,
        num_hidden_layers=layers,
        attention_probs_dropout_prob=0.0,
        id2label=dict(enumerate(tags)),
        label2id={tag: number for number, tag in enumerate(tags)},
    )
    # Frozen, so that words which EWT lacks stay comparable with those that it has.
    model.get_input_embeddings().requires_grad_(False)
    body = [weights for weights in model.base_model.parameters() if weights.requires_grad]
    optimiser = torch.optim.AdamW(
        [{"params": body, "lr": 9e-5}, {"params": model.classifier.parameters(), "lr": 1e-3}],
        betas=(0.9, 0.98),
        fused=True,
    )
    batches = list(batches_by_length(sentences, 600))
    steps = epochs * len(batches)
    schedule = get_linear_schedule_with_warmup(optimiser, steps // 20, steps)
    for _ in range(epochs):
        model.train()
        random.shuffle(batches)
        for batch in tqdm(batches, mininterval=10):
            logits = word_logits(model, subwords, [sentences[n] for n in batch])
            gold = torch.tensor([model.config.label2id[t] for n in batch for t in corpus[n][1]])
            torch.nn.functional.cross_entropy(logits, gold).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
    model.save_pretrained(output)
    subwords.save_pretrained(output)
    print("dev:", accuracy(model, subwords, list(postagger.read_corpus(dev, tagset="both"))))


if __name__ == "__main__":
    main()

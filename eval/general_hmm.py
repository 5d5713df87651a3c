"""General HMMs beside hmmlearn's faster, scaling mode, on one thread.

    python eval/general_hmm.py [inference] [novel] [news] [--share 0.1]

hmmlearn's time grows in step with its input, so at the larger sizes it is timed on the first part
of the same input. The table says how much.
"""

import argparse
import logging
from functools import partial

from common import DATA, UNLABELLED, print_table, seconds

# isort: split
import numpy as np
from hmmlearn.hmm import CategoricalHMM

from postagger import textmodel
from postagger.hmm import HMM, Categorical, baum_welch
from postagger.tokenize import tokenize

SYMBOLS = 50
QUESTIONS = {
    "likelihood": ("log_likelihood_many", "score"),
    "posteriors": ("posteriors_many", "predict_proba"),
    "Viterbi": ("viterbi_many", "decode"),
}


def random_model(states, symbols):
    random = np.random.default_rng(states)
    rows = partial(random.dirichlet, size=states)
    start = random.dirichlet(np.ones(states))
    return HMM(start, rows(np.ones(states)), Categorical(rows(np.ones(symbols))))


def peer_of(model):
    peer = CategoricalHMM(
        model.states,
        n_features=model.emissions.symbols,
        n_iter=1,
        init_params="",
        implementation="scaling",
    )
    peer.startprob_, peer.transmat_ = model.start, model.transitions
    peer.emissionprob_ = model.emissions.probabilities
    return peer


def for_peer(sequences, share):
    if len(sequences) == 1:
        part = [sequences[0][: round(share * len(sequences[0]))]]
    else:
        part = sequences[: round(share * len(sequences))]
    return np.concatenate(part)[:, None], list(map(len, part))


def inference(share):
    random = np.random.default_rng(0)
    long = [random.integers(SYMBOLS, size=round(1e6 * share))]
    short = [random.integers(SYMBOLS, size=n) for n in random.integers(5, 36, round(5e4 * share))]
    for states, sequences, peer_share in (
        (2, long, 1),
        (10, long, 1),
        (100, long, 0.05),
        (10, short, 0.3),
    ):
        model, (column, lengths) = random_model(states, SYMBOLS), for_peer(sequences, peer_share)
        steps, repeats = sum(map(len, sequences)), 1 if states == 100 else 3
        for question, (our_name, their_name) in QUESTIONS.items():
            ask = getattr(model, our_name)
            ask([[0]])
            ours = seconds(partial(ask, sequences), repeats) / steps
            ask_peer = partial(getattr(peer_of(model), their_name), column, lengths)
            theirs = seconds(ask_peer, repeats) / len(column)
            times = f"{ours * 1e9:,.0f}", f"{theirs * 1e9:,.0f}", f"{theirs / ours:.1f}x"
            yield question, states, f"{len(sequences):,}", f"{steps:,}", *times, f"{peer_share:.0%}"


def single_calls():
    model, sequence = random_model(10, SYMBOLS), np.arange(20)
    for question, (our_name, their_name) in QUESTIONS.items():
        ours = seconds(partial(getattr(model, our_name.removesuffix("_many")), sequence), 200)
        theirs = seconds(partial(getattr(peer_of(model), their_name), sequence[:, None]), 200)
        yield question, f"{ours * 1e6:.0f}", f"{theirs * 1e6:.0f}", f"{theirs / ours:.1f}x"


def other_calls(share):
    model, random = random_model(10, SYMBOLS), np.random.default_rng(0)
    steps = round(1e6 * share)
    sequence, times = random.integers(SYMBOLS, size=steps), random.integers(1, 30, steps).cumsum()
    calls = {
        "filter": partial(model.filter, sequence),
        "forward, in logs": partial(model.forward, sequence),
        "backward, in logs": partial(model.backward, sequence),
        "sample": partial(model.sample, steps),
        "likelihood of a list": partial(model.log_likelihood, sequence.tolist()),
        "posteriors with gaps": partial(model.posteriors, sequence, times),
        "Baum-Welch with gaps": partial(baum_welch, model, [sequence], 1, times=[times]),
    }
    for name, call in calls.items():
        yield name, f"{seconds(call, 2) / steps * 1e9:.0f}"


def novel():
    book = (DATA / "text" / "frankenstein.txt").read_text("utf-8")
    words, starts, *_ = textmodel.fit(book, states=1, iterations=1).sentences(book)
    return np.split(words, starts[1:-1])


def news():
    """3,000 sentences, with every word its own symbol."""
    text = tokenize((UNLABELLED / "wikinews.txt").read_text("utf-8")[:600_000])
    starts = text.sentence_starts[:3001]
    words = np.unique(text.words.strings()[: starts[-1]], return_inverse=True)[1]
    return np.split(words, starts[1:-1])


def learning(sentences, share, sizes):
    sentences = sentences[: round(share * len(sentences))]
    tokens, symbols = sum(map(len, sentences)), int(np.concatenate(sentences).max()) + 1
    for states, iterations, peer_share in sizes:
        model = random_model(states, symbols)
        column, lengths = for_peer(sentences, peer_share)
        theirs = min(seconds(partial(peer_of(model).fit, column, lengths)) for _ in range(2))
        theirs *= tokens / len(column)
        for dtype in (np.float64, np.float32):
            baum_welch(model, sentences[:1], 1, dtype=dtype)
            fit = partial(baum_welch, model, sentences, iterations, 0, dtype=dtype)
            ours = seconds(fit, 3) / iterations
            times = f"{ours * 1e3:,.0f}", f"{theirs * 1e3:,.0f}", f"{theirs / ours:.1f}x"
            yield states, dtype.__name__, f"{tokens:,}", f"{symbols:,}", *times, f"{peer_share:.0%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--share", type=float, default=1, help="of the full sizes")
    options = parser.parse_args()
    parts, share = options.parts or ["inference", "novel", "news"], options.share
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    peer = "hmmlearn", "Ratio", "Input timed for hmmlearn"
    if "inference" in parts:
        print_table(["", "States", "Sequences", "Steps", "ns a step", *peer], inference(share))
        print_table(["One call on 20 steps", "µs", *peer[:2]], single_calls())
        print_table(["10 states", "ns a step"], other_calls(share))
    header = "Type", "Tokens", "Symbols", "ms a Baum-Welch iteration", *peer
    if "novel" in parts:
        sizes = (12, 5, 1), (75, 3, 0.5), (256, 1, 0.05)
        print_table(["States, on a novel", *header], learning(novel(), share, sizes))
    if "news" in parts:
        print_table(["States, on news", *header], learning(news(), share, [(75, 5, 1)]))


if __name__ == "__main__":
    main()

"""Forward-backward and n best, on weights that are rescaled at every word."""

from typing import NamedTuple

import numpy as np

from postagger.basics.arrays import Floats, Floats32, Ids, Indices, starts_of
from postagger.basics.jit import kernel
from postagger.lattice.sparse.shapes import Chain, Lattice

at = np.uint64  # an unsigned index spares numba's test for a negative one


class _Trellis(NamedTuple):
    """A lattice's nodes, after the backward pass."""

    sentence_starts: Indices  # (sentences + 1,) into words
    word_starts: Indices  # (words + 1,) into candidates
    depths: Indices  # (words,) nodes for each candidate
    node_starts: Indices  # (words + 1,) into nodes
    states: Ids  # (candidates,)
    emissions: Floats  # (candidates,) weights, with each word's best as 1
    weights: Floats32  # (rows, states + 1) transition weights
    start_row: int
    node_rows: Ids  # (nodes,) the row of `weights` that follows
    betas: Floats  # (nodes,) the weight of the rest of the sentence, rescaled


def log_totals(lattice: Lattice, chain: Chain) -> Floats:
    """For each sentence, the log of the summed weight of all its paths."""
    return _backward_pass(lattice, chain, best_only=False)[1]


def marginals(lattice: Lattice, chain: Chain) -> Floats:
    """For each candidate, the probability that the path goes through it."""
    trellis, _ = _backward_pass(lattice, chain, best_only=False)
    probabilities = np.empty(len(lattice.states))
    _marginals(trellis, np.empty((2, _widest(trellis))), probabilities)
    return probabilities


def nbest(lattice: Lattice, chain: Chain, answers: Ids, n: int) -> tuple[Ids, Floats]:
    """The best distinct answers for one sentence, as (n, words), and their log weights.

    `answers` gives each candidate's answer. This is a beam search that ranks a beginning by its
    best ending, which is exact. Where a word's candidates share an answer, their paths are summed:
    the weights stay exact, but finding the best sums is NP-hard and a near tie may be missed.
    """
    trellis, _ = _backward_pass(lattice, chain, best_only=True)
    found, log_weights = _beam_search(trellis, answers, n, _widest(trellis))
    return found, log_weights + _peaks(lattice).sum()


def _peaks(lattice: Lattice) -> Floats:
    return np.maximum.reduceat(lattice.scores, lattice.word_starts[:-1]).astype(np.float64)


def _widest(trellis: _Trellis) -> int:
    return int((trellis.node_starts[1:] - trellis.node_starts[:-1]).max(initial=1))


def _backward_pass(lattice: Lattice, chain: Chain, *, best_only: bool) -> tuple[_Trellis, Floats]:
    sentence_starts, word_starts, states, scores = lattice
    counts = word_starts[1:] - word_starts[:-1]
    depths = np.ones(len(counts) + 1, np.int64)
    if chain.second_order:
        depths[1:] = counts
        depths[sentence_starts] = 1
    node_starts = starts_of(depths[:-1] * counts)
    peaks = _peaks(lattice)
    if not np.isfinite(peaks).all():  # no path would survive, and the kernels count on one
        raise ValueError("Every word of a lattice needs a finite best score.")
    trellis = _Trellis(
        sentence_starts,
        word_starts,
        depths[:-1],
        node_starts,
        states,
        emissions=np.exp(scores - peaks.repeat(counts)),
        weights=chain.weights,
        start_row=int(chain.contexts[-1, -1]),
        node_rows=np.empty(node_starts[-1], np.int32),
        betas=np.zeros(node_starts[-1]),
    )
    totals = np.empty(len(sentence_starts) - 1)
    _backward(trellis, chain.contexts, peaks, best_only, totals)
    return trellis, totals


@kernel
def _backward(
    trellis: _Trellis, contexts: Ids, peaks: Floats, best_only: bool, totals: Floats
) -> None:
    """Fill node_rows, betas and totals. With `best_only`, maxima take the place of sums."""
    sentence_starts, word_starts, depths, node_starts, states, emissions = trellis[:6]
    weights, start_row, node_rows, betas = trellis[6:]
    boundary = len(contexts) - 1
    for sentence in range(len(totals)):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        total, scale = 0.0, 1.0
        for word in range(last - 1, first - 1, -1):
            start, depth = word_starts[word], depths[word]
            node, largest = node_starts[word], 0.0
            for candidate in range(start, word_starts[word + 1]):
                for previous in range(depth):
                    before = states[at(start - depth + previous)] if word > first else boundary
                    row = at(contexts[at(before), at(states[at(candidate)])])
                    beta = 0.0
                    if word == last - 1:
                        beta += weights[row, boundary]
                    else:
                        stride = depths[word + 1]
                        onward = node_starts[word + 1] + (candidate - start if stride > 1 else 0)
                        for following in range(word_starts[word + 1], word_starts[word + 2]):
                            step = (
                                weights[row, at(states[at(following)])] * emissions[at(following)]
                            )
                            step *= betas[at(onward)]
                            beta = max(beta, step) if best_only else beta + step
                            onward += stride
                    node_rows[at(node)], betas[at(node)] = row, beta
                    largest = max(largest, beta)
                    node += 1
            for node in range(node_starts[word], node_starts[word + 1]):
                betas[at(node)] /= largest
            total += peaks[word]
            scale *= largest
            if not 1e-100 < scale < 1e100:  # a logarithm at every word would double the time
                total, scale = total + np.log(scale), 1.0

        whole = 0.0
        if first == last:
            whole += weights[start_row, boundary]
        else:
            for offset in range(word_starts[first + 1] - word_starts[first]):
                candidate = word_starts[first] + offset
                step = weights[start_row, states[candidate]] * emissions[candidate]
                whole += step * betas[node_starts[first] + offset]
        totals[sentence] = total + np.log(scale * whole)


@kernel(inline="always")
def _advance(
    trellis: _Trellis, word: int, opening: bool, alphas: Floats, old: int, new: int
) -> None:
    """One forward step: `alphas[new]` over the word's nodes, from `alphas[old]` over the last's."""
    depth, earlier = trellis.depths[word], 0 if opening else trellis.node_starts[word - 1]
    fan = 1 if opening else (trellis.node_starts[word] - earlier) // depth
    node = 0
    for candidate in range(trellis.word_starts[word], trellis.word_starts[word + 1]):
        state = at(trellis.states[at(candidate)])
        for previous in range(depth):
            alpha = 0.0
            for source in range(previous * fan, (previous + 1) * fan):
                row = trellis.start_row if opening else trellis.node_rows[at(earlier + source)]
                alpha += alphas[at(old), at(source)] * trellis.weights[at(row), state]
            alphas[at(new), at(node)] = alpha * trellis.emissions[at(candidate)]
            node += 1


@kernel(inline="always")
def _through(trellis: _Trellis, word: int, candidate: int, alphas: Floats, row: int) -> float:
    """The weight of the paths through a candidate: alpha times beta, over its nodes."""
    depth = trellis.depths[word]
    first = (candidate - trellis.word_starts[word]) * depth
    weight = 0.0
    for node in range(first, first + depth):
        weight += alphas[at(row), at(node)] * trellis.betas[at(trellis.node_starts[word] + node)]
    return weight


@kernel
def _marginals(trellis: _Trellis, alphas: Floats, probabilities: Floats) -> None:
    for sentence in range(len(trellis.sentence_starts) - 1):
        first = trellis.sentence_starts[sentence]
        old, new = 0, 1
        alphas[old, 0] = 1.0
        for word in range(first, trellis.sentence_starts[sentence + 1]):
            _advance(trellis, word, word == first, alphas, old, new)
            start, end = trellis.word_starts[word], trellis.word_starts[word + 1]
            total = 0.0
            for candidate in range(start, end):
                probabilities[at(candidate)] = _through(trellis, word, candidate, alphas, new)
                total += probabilities[at(candidate)]
            for candidate in range(start, end):
                probabilities[at(candidate)] /= total
            for node in range(trellis.node_starts[word + 1] - trellis.node_starts[word]):
                alphas[at(new), at(node)] /= total
            old, new = new, old


@kernel
def _beam_search(trellis: _Trellis, answers: Ids, width: int, widest: int) -> tuple[Ids, Floats]:
    words = len(trellis.depths)
    # Row b is beginning b's weight at each node; row width + b is the same, one word on.
    alphas = np.empty((2 * width, widest))
    parents, chosen = np.empty((words, width), np.int32), np.empty((words, width), np.int32)
    alphas[0, 0], beginnings, log_scale = 1.0, 1, 0.0
    for word in range(words):
        start, depth = trellis.word_starts[word], trellis.depths[word]
        count = trellis.word_starts[word + 1] - start
        merits = np.zeros(beginnings * count)  # negated, and held by an answer's first candidate
        for beginning in range(beginnings):
            _advance(trellis, word, word == 0, alphas, beginning, width + beginning)
        for offset in range(count):
            holder = 0
            while answers[start + holder] != answers[start + offset]:
                holder += 1
            for beginning in range(beginnings):
                weight = _through(trellis, word, start + offset, alphas, width + beginning)
                merits[beginning * count + holder] -= weight
        ranking = np.argsort(merits)
        scale = -merits[ranking[0]]
        log_scale += np.log(scale)
        beginnings = 0
        for extension in ranking[:width]:
            if merits[extension] < 0:
                parent, answer = extension // count, answers[start + extension % count]
                parents[word, beginnings], chosen[word, beginnings] = parent, answer
                for node in range(count * depth):
                    agrees = answers[start + node // depth] == answer
                    alphas[beginnings, node] = agrees * alphas[width + parent, node] / scale
                beginnings += 1

    found, log_weights = np.empty((beginnings, words), np.int32), np.empty(beginnings)
    for rank in range(beginnings):
        weight = 0.0
        for node in range(trellis.node_starts[words] - trellis.node_starts[words - 1]):
            row = trellis.node_rows[trellis.node_starts[words - 1] + node]
            weight += alphas[rank, node] * trellis.weights[row, -1]
        log_weights[rank] = log_scale + np.log(weight)
        beginning = rank
        for word in range(words - 1, -1, -1):
            found[rank, word], beginning = chosen[word, beginning], parents[word, beginning]
    return found, log_weights

"""Forward-backward and n best, on weights that are rescaled at every word."""

from typing import NamedTuple

import numpy as np

from postagger.kernels.arrays import Floats, Floats32, Ids, Indices
from postagger.kernels.jit import kernel, unsigned
from postagger.lattice.sparse.shapes import Chain, Lattice

# A lattice's fields, then a chain's contexts, weights and order: numba takes a plain tuple faster.
_Problem = tuple[Indices, Indices, Ids, Floats32, Ids, Floats32, bool]


class _Trellis(NamedTuple):
    """A lattice's nodes, after the backward pass."""

    word_starts: Indices  # (words + 1,) into candidates
    depths: Indices  # (words,) nodes for each candidate
    node_starts: Indices  # (words + 1,) into nodes
    widest: int  # the most nodes in a word
    states: Ids  # (candidates,)
    emissions: Floats  # (candidates,) weights, with each word's best as 1
    weights: Floats32  # (rows, states + 1) transition weights
    start_row: int
    node_rows: Ids  # (nodes,) the row of `weights` that follows
    betas: Floats  # (nodes,) the weight of the rest of the sentence, times its later words' scales
    scales: Floats  # (words,) one over the word's largest beta
    wholes: Floats  # (sentences,) the weight of all paths, times all the scales
    log_totals: Floats  # (sentences,)


def log_totals(lattice: Lattice, chain: Chain) -> Floats:
    """For each sentence, the log of the summed weight of all its paths."""
    return _log_totals(_problem(lattice, chain))


def marginals(lattice: Lattice, chain: Chain) -> Floats:
    """For each candidate, the probability that the path goes through it."""
    return _marginals(_problem(lattice, chain))


def nbest(lattice: Lattice, chain: Chain, answers: Ids, n: int) -> tuple[Ids, Floats]:
    """The best distinct answers for one sentence, as (n, words), and their log weights.

    `answers` gives each candidate's answer. This is a beam search that ranks a beginning by its
    best ending, which is exact. Where a word's candidates share an answer, their paths are summed:
    the weights stay exact, but finding the best sums is NP-hard and a near tie may be missed.
    """
    return _beam_search(_problem(lattice, chain), answers, n)


def _problem(lattice: Lattice, chain: Chain) -> _Problem:
    return (*lattice, chain.contexts, chain.weights, chain.second_order)


@kernel(no_cpython_wrapper=True)
def _peak(scores: Floats32, start: int, end: int) -> float:
    peak: float = scores[unsigned(start)]
    for candidate in range(start + 1, end):
        peak = max(peak, scores[unsigned(candidate)])
    return peak


@kernel(no_cpython_wrapper=True)
def _backward(problem: _Problem, best_only: bool) -> _Trellis:
    """With `best_only`, maxima take the place of sums."""
    sentence_starts, word_starts, states, scores, contexts, weights, second_order = problem
    sentences, words, boundary = len(sentence_starts) - 1, len(word_starts) - 1, len(contexts) - 1
    depths, node_starts = np.empty(words, np.int64), np.empty(words + 1, np.int64)
    node_starts[0], widest = 0, 1
    for sentence in range(sentences):
        depth = 1
        for word in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
            count = word_starts[unsigned(word + 1)] - word_starts[unsigned(word)]
            depths[word], node_starts[word + 1] = depth, node_starts[word] + depth * count
            widest, depth = max(widest, depth * count), count if second_order else 1

    emissions, scales = np.empty(len(states), np.float64), np.empty(words, np.float64)
    node_rows = np.empty(node_starts[words], np.int32)
    betas = np.empty(node_starts[words], np.float64)
    wholes, totals = np.empty(sentences, np.float64), np.empty(sentences, np.float64)
    start_row = contexts[boundary, boundary]
    for sentence in range(sentences):
        first, last = sentence_starts[sentence], sentence_starts[sentence + 1]
        total, product = 0.0, 1.0
        for word in range(last - 1, first - 1, -1):
            start, end, depth = word_starts[word], word_starts[word + 1], depths[word]
            node, largest, peak = node_starts[word], 0.0, _peak(scores, start, end)
            for candidate in range(start, end):
                state, score = unsigned(states[unsigned(candidate)]), scores[unsigned(candidate)]
                emissions[unsigned(candidate)] = np.exp(np.float64(score) - peak)
                for previous in range(start - depth, start):
                    before = states[unsigned(previous)] if word > first else boundary
                    row = unsigned(contexts[unsigned(before), state])
                    beta = 0.0
                    if word == last - 1:
                        beta += weights[row, boundary]
                    else:
                        stride = depths[word + 1]
                        onward = node_starts[word + 1] + (candidate - start if stride > 1 else 0)
                        for following in range(unsigned(end), unsigned(word_starts[word + 2])):
                            step = weights[row, unsigned(states[following])] * emissions[following]
                            step *= betas[unsigned(onward)]
                            beta = max(beta, step) if best_only else beta + step
                            onward += stride
                        beta *= scales[word + 1]
                    node_rows[unsigned(node)], betas[unsigned(node)] = row, beta
                    node, largest = node + 1, max(largest, beta)
            scales[word], total, product = 1 / largest, total + peak, product * largest
            if not 1e-100 < product < 1e100:  # a logarithm at every word would double the time
                total, product = total + np.log(product), 1.0

        whole = np.float64(weights[start_row, boundary] if first == last else 0)
        for offset in range(0 if first == last else word_starts[first + 1] - word_starts[first]):
            candidate = word_starts[first] + offset
            step = weights[start_row, states[candidate]] * emissions[candidate]
            whole += step * betas[node_starts[first] + offset] * scales[first]
        wholes[sentence], totals[sentence] = whole, total + np.log(product * whole)
    return _Trellis(
        word_starts,
        depths,
        node_starts,
        widest,
        states,
        emissions,
        weights,
        start_row,
        node_rows,
        betas,
        scales,
        wholes,
        totals,
    )


@kernel
def _log_totals(problem: _Problem) -> Floats:
    return _backward(problem, False).log_totals


@kernel(inline="always")
def _advance(
    trellis: _Trellis,
    word: int,
    opening: bool,
    scale: float,
    alphas: Floats,
    old: int,
    new: int,
    through: Floats,
    place: int,
) -> None:
    """One forward step: `alphas[new]` over the word's nodes, from `alphas[old]` over the last's.

    Each candidate's alpha times beta, summed over its nodes, goes to `through` from `place` on.
    """
    depth, earlier = trellis.depths[word], 0 if opening else trellis.node_starts[word - 1]
    fan = 1 if opening else np.uint32(trellis.node_starts[word] - earlier) // np.uint32(depth)
    node, start, start_row = 0, trellis.word_starts[word], trellis.start_row
    for candidate in range(start, trellis.word_starts[word + 1]):
        state, weight = unsigned(trellis.states[unsigned(candidate)]), 0.0
        for previous in range(depth):
            alpha = 0.0
            for source in range(unsigned(previous * fan), unsigned((previous + 1) * fan)):
                row = start_row if opening else trellis.node_rows[unsigned(earlier) + source]
                alpha += alphas[unsigned(old), source] * trellis.weights[unsigned(row), state]
            alpha *= trellis.emissions[unsigned(candidate)] * scale
            alphas[unsigned(new), unsigned(node)] = alpha
            weight += alpha * trellis.betas[unsigned(trellis.node_starts[word] + node)]
            node += 1
        through[unsigned(place + candidate - start)] = weight


@kernel
def _marginals(problem: _Problem) -> Floats:
    """Scaled as the betas were and divided by the whole, alpha times beta is the probability."""
    sentence_starts, trellis = problem[0], _backward(problem, False)
    alphas = np.empty((2, trellis.widest), np.float64)
    through = np.empty(len(trellis.states), np.float64)
    for sentence in range(len(sentence_starts) - 1):
        first, old, new = sentence_starts[sentence], 0, 1
        alphas[old, 0] = 1 / trellis.wholes[sentence]
        for word in range(first, sentence_starts[sentence + 1]):
            scale, start = trellis.scales[word], trellis.word_starts[word]
            _advance(trellis, word, word == first, scale, alphas, old, new, through, start)
            old, new = new, old
    return through


@kernel
def _beam_search(problem: _Problem, answers: Ids, width: int) -> tuple[Ids, Floats]:
    scores, trellis = problem[3], _backward(problem, True)
    words = len(trellis.depths)
    # Row b is beginning b's weight at each node; row width + b is the same, one word on.
    alphas = np.empty((2 * width, trellis.widest))
    parents, chosen = np.empty((words, width), np.int32), np.empty((words, width), np.int32)
    alphas[0, 0], beginnings, log_scale = 1.0, 1, 0.0
    for word in range(words):
        start, depth = trellis.word_starts[word], trellis.depths[word]
        count = trellis.word_starts[word + 1] - start
        merits = np.empty(beginnings * count)
        for old in range(beginnings):
            _advance(trellis, word, word == 0, 1.0, alphas, old, width + old, merits, old * count)
        for offset in range(count):  # an answer's first candidate takes the merit of the others
            holder = 0
            while answers[start + holder] != answers[start + offset]:
                holder += 1
            for first in range(0, len(merits) if holder < offset else 0, count):
                merits[first + holder] += merits[first + offset]
                merits[first + offset] = 0
        ranking = np.argsort(merits)[::-1]
        scale = merits[ranking[0]]
        if not scale > 0:
            raise ValueError("No path through the lattice has a finite score.")
        log_scale += np.log(scale) + _peak(scores, start, start + count)
        beginnings = 0
        for extension in ranking[:width]:
            if merits[extension] > 0:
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

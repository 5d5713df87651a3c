"""From a model's parts and checked sequences to lattices, in batches of bounded size."""

import numpy as np

from postagger.hmm.emissions.base import Emissions, Scored
from postagger.hmm.sequences import UNKNOWN, Data, ImpossibleSequenceError
from postagger.kernels.arrays import Floats
from postagger.lattice import dense
from postagger.lattice.dense import DenseChain, DenseLattice, Scores

BATCH_CELLS = 1 << 20  # steps times states times components
_LEAST_BATCH_STEPS = 1 << 12  # fewer would leave the matrix products too thin


def batch_steps(emissions: Emissions) -> int:
    steps = max(BATCH_CELLS // emissions.states, _LEAST_BATCH_STEPS)
    return max(steps // emissions.components, 1)


def lattice_of(chain: DenseChain, scored: Scored, data: Data) -> DenseLattice:
    if data.states is None:
        return DenseLattice(chain, scored.scores, data.starts, scored.rows, data.gaps)
    known = data.states[:, None]
    allowed = (known == UNKNOWN) | (known == np.arange(len(chain.log_start)))
    clamped = Scores(np.where(allowed, scored.by_step(), -np.inf))
    return DenseLattice(chain, clamped, data.starts, None, data.gaps)


def log_likelihoods(chain: DenseChain, emissions: Emissions, data: Data) -> Floats:
    """Of each sequence, holding the scores of no more than a batch of steps at a time."""
    limit, results = batch_steps(emissions), []
    for batch in data.runs(limit):
        if len(batch.values) > limit:
            results.append(np.array([_log_likelihood_in_pieces(chain, emissions, batch, limit)]))
        else:
            lattice = lattice_of(chain, emissions.score(batch.observations), batch)
            results.append(dense.log_likelihoods(lattice))
    return results[0] if len(results) == 1 else np.concatenate(results)


def _log_likelihood_in_pieces(
    chain: DenseChain, emissions: Emissions, data: Data, limit: int
) -> float:
    """Each piece runs on into the next one's first step, unobserved, and so gives its start."""
    nothing = emissions.encode(np.full((1, emissions.columns), np.nan), str)
    log_start, total, steps = chain.log_start, 0.0, len(data.values)
    for first in range(0, steps, limit):
        piece = data.piece(first, min(first + limit + 1, steps))
        if first + limit >= steps:
            ending = chain.between(log_start, chain.log_end)
            last = lattice_of(ending, emissions.score(piece.observations), piece)
            return total + float(dense.log_likelihoods(last)[0])
        scored = emissions.score(np.concatenate([piece.observations[:-1], nothing]))
        log_start = dense.last_log_alpha(lattice_of(chain.between(log_start), scored, piece))
        total += (top := float(log_start.max()))
        if top == -np.inf:
            break
        log_start -= top
    return -np.inf


def refuse_impossible(chain: DenseChain, emissions: Emissions, data: Data, results: Floats) -> None:
    """Raise, naming the first step that no path reaches, if a sequence's result is -inf."""
    if results.min(initial=0) > -np.inf:
        return
    sequence = int(results.argmin())
    alone = data.piece(data.starts[sequence], data.starts[sequence + 1])
    lattice = lattice_of(chain, emissions.score(alone.observations), alone)
    reached = int(dense.filtered(lattice).any(axis=1).sum())
    number = sequence if data.numbers is None else int(data.numbers[sequence])
    at_end = reached == lattice.steps
    raise ImpossibleSequenceError(number, reached - at_end, at_end)

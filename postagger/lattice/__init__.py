"""Scores in, answers out: best paths, probabilities and n best, on arrays."""

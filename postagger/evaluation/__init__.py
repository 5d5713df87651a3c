"""Scoring taggers on a corpus, and reports of the scores."""

from postagger.evaluation.experiment import evaluate
from postagger.evaluation.report import Report
from postagger.evaluation.scores import Scores

__all__ = ["Report", "Scores", "evaluate"]

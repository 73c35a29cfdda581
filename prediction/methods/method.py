"""What a training method provides, and the fitting steps that methods share."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from prediction import algorithms
from prediction.arrays import Floats, Ints, Mask
from prediction.encoding import Encoder
from prediction.parts import FINAL, HELD_OUT, TRIAL, Candidate, Component, Part, PartFit, Settings
from prediction.recipe import Recipe
from prediction.targets import Target

Progress = Callable[[float], None]  # is told the share done, and may raise to stop the work


@dataclass(frozen=True)
class Evidence:
    """One part's outcomes beside the scores of every component that can serve it."""

    rows: Ints  # positions among the hospital's rows
    outcome: Mask
    period: Ints
    unseen: dict[str, Floats]
    recent: dict[str, Floats]  # NaN but for the latest rows trained on
    helped: dict[str, Floats]

    def judged(self, stage: int) -> Mask:
        """The rows that a stage may learn weights from."""
        return (self.period < stage) & np.isfinite(list(self.unseen.values())).all(axis=0)


@dataclass(frozen=True)
class Method:
    encoder: Callable[[Target], Encoder]
    fit: Callable[[Part, Target, Settings, Progress], PartFit]
    combine: Callable[[dict[str, Evidence], int, Settings], dict[str, Recipe]]


class Trainee:
    """Fits one candidate on one part, and keeps its time, its failure and its scores."""

    def __init__(self, part: Part, candidate: Candidate, seed: int) -> None:
        self.part, self.candidate, self.seed = part, candidate, seed
        self.unseen = np.full(len(part.outcome), np.nan)
        self.estimator: algorithms.Estimator = None

    @property
    def failed(self) -> bool:
        return self.candidate.fate == "failed"

    @contextmanager
    def attempt(self) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        except (ValueError, ArithmeticError, IndexError, TypeError) as error:
            self.candidate.fate, self.candidate.failure = "failed", str(error).strip().split("\n")[0][:200]
        finally:
            self.candidate.seconds += time.perf_counter() - started

    def fit(self, rows: slice | Ints) -> None:
        outcome = self.part.outcome[rows]
        if outcome.all() or not outcome.any():
            raise ValueError("only one outcome in the rows to learn from")
        candidate = self.candidate
        self.estimator = algorithms.fit(
            candidate.algorithm, candidate.parameters, self.seed, self.part.matrix[rows], outcome
        )

    def score(self, rows: slice | Ints | Mask) -> Floats:
        return algorithms.score(self.estimator, self.part.matrix[rows])

    def advance(self, period: int, most: int | None = None) -> None:
        """Learn from what came before the period, and score the period."""
        self.fit(self.part.before(period, most))
        self.unseen[self.part.during(period)] = self.score(self.part.during(period))

    def finish(self, into: PartFit, name: str, most: int | None = None) -> None:
        """Fit the TRIAL and FINAL models, and add the result to `into` as the component `name`."""
        with self.attempt():
            self.advance(HELD_OUT, most)
            recent = {TRIAL: self._recent(TRIAL)}
            self.fit(self.part.before(FINAL, most))
            recent[FINAL] = self._recent(FINAL)
            helped = algorithms.score(self.estimator, self.part.helped)
            self.candidate.fate = "chosen"
            into.components[name] = Component(self.candidate.algorithm, self.unseen, recent, helped)
            into.estimators[name] = self.estimator

    def held_out_scores(self) -> Floats:
        rows = self.part.during(HELD_OUT)
        return self.unseen[rows] if self.candidate.fate == "chosen" else self.score(rows)

    def _recent(self, stage: int) -> Floats:
        scores = np.full(len(self.unseen), np.nan)
        scores[self.part.recent[stage]] = self.score(self.part.recent[stage])
        return scores

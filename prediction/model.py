"""A trained model, ready to score records."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from prediction import algorithms, explanation
from prediction.arrays import Floats, Mask
from prediction.calendar import WorkingDays
from prediction.encoding import Encoder
from prediction.guards import Exclusions
from prediction.parts import HOSPITAL
from prediction.recipe import Recipe
from prediction.targets import Target


@dataclass(frozen=True)
class Scorer:
    """The model of one specialty, or of the hospital."""

    encoder: Encoder
    estimators: dict[str, algorithms.Estimator]
    recipe: Recipe

    def log_odds(self, matrix: Floats) -> Floats:
        scores = {
            name: algorithms.score(self.estimators[name], matrix) if weight else np.zeros(len(matrix))
            for name, weight in self.recipe.weights.items()
        }
        return self.recipe.log_odds(scores)


@dataclass(frozen=True)
class Model:
    target: Target
    specialties: frozenset[str]  # those with a scorer of their own
    scorer: Callable[[str], Scorer]  # a function, so that only the scorers that are needed get loaded
    exclusions: Exclusions
    last_minute_rate: float | None  # of records made too late for any list, which no scorer has learnt from

    def predict(self, records: pd.DataFrame, asked: Mask, calendar: WorkingDays, explain: bool = False) -> pd.DataFrame:
        """`risk`, `flagged` and, on request, `reasons` for the asked rows."""
        records = self.exclusions.apply(self.target, records)
        features, specialty = self.target.features(records, asked, calendar), records["specialty"][asked]
        risk, threshold = np.zeros(len(features)), np.ones(len(features))
        reasons: list[list[explanation.Reason]] = [[] for _ in range(len(features))]
        serving = specialty.astype(object).where(specialty.isin(self.specialties), HOSPITAL)
        for name, rows in serving.groupby(serving.to_numpy()).indices.items():
            scorer, own = self.scorer(str(name)), features.iloc[rows]
            matrix = scorer.encoder.transform(own)
            risk[rows], threshold[rows] = expit(scorer.log_odds(matrix)), scorer.recipe.threshold
            if explain:
                effects = explanation.effects(scorer.log_odds, matrix, scorer.encoder, self.target)
                for row, found in zip(np.asarray(rows), explanation.reasons(effects, own, self.target), strict=True):
                    reasons[row] = found
        if self.last_minute_rate is not None:
            for row in np.flatnonzero(~self.target.in_time(records)[asked]):
                risk[row], reasons[row] = self.last_minute_rate, [{"topic": "last_minute"}]
        flagged = (risk >= threshold) & ~specialty.isin(self.exclusions.specialties).to_numpy()
        result = pd.DataFrame({"risk": risk, "flagged": flagged}, index=features.index)
        return result.assign(reasons=pd.Series(reasons, features.index, object)) if explain else result

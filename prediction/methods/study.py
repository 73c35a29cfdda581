"""The method of Dunstan et al. (2023), run inside the training part."""

import numpy as np
from scipy.special import expit
from sklearn.model_selection import ParameterGrid, StratifiedKFold

from prediction.arrays import Ints
from prediction.calibration import FREE, fit_log_odds
from prediction.catalogue import Grid
from prediction.evaluation import measure
from prediction.methods.method import Evidence, Progress, Trainee
from prediction.metrics import Confusion
from prediction.parts import HELD_OUT, HOSPITAL, Candidate, Part, PartFit, Settings
from prediction.recipe import OWN, Recipe
from prediction.targets import Target
from prediction.thresholds import threshold_from_outcomes

SEARCH_FOLDS, VALIDATION_FOLDS = 3, 10
POOLED = "pooled"


def fit_part(part: Part, target: Target, settings: Settings, progress: Progress) -> PartFit:
    training, held_out = part.before(HELD_OUT), part.during(HELD_OUT)
    result, m1 = PartFit([]), {}
    for done, (algorithm, grid) in enumerate(settings.grids.items()):
        progress(done / len(settings.grids))
        trainee = Trainee(part, Candidate(algorithm, fate="finalist"), settings.seed)
        result.candidates.append(trainee.candidate)
        with trainee.attempt():
            _search(trainee, grid)
            _cross_validate(trainee, VALIDATION_FOLDS)
            outcome, scores = part.outcome[training], trainee.unseen[training]
            threshold = threshold_from_outcomes(outcome, scores, settings.error_ratio)
            trainee.fit(training)
            later = trainee.score(held_out)
            trainee.candidate.held_out = measure(part.outcome[held_out], later, flagged=later >= threshold)
            m1[trainee] = Confusion.of(outcome, scores >= threshold).m1
    for trainee in sorted(m1, key=m1.__getitem__, reverse=True):
        if not result.components:
            trainee.finish(result, POOLED if part.name == HOSPITAL else OWN)
    return result


def combine(evidence: dict[str, Evidence], stage: int, settings: Settings) -> dict[str, Recipe]:
    """Each winner stands alone. A rising sigmoid makes its scores probabilities and keeps its list the same."""
    recipes = {}
    for name, part in evidence.items():
        component, rows = POOLED if name == HOSPITAL else OWN, part.judged(stage)
        outcome, scores = part.outcome[rows], part.unseen[component][rows]
        slope, intercept = fit_log_odds(
            outcome, [(scores, 1.0, 10.0, (1e-3, None)), (np.ones(len(scores)), 0.0, 10.0, FREE)]
        ).tolist()
        threshold = expit(slope * threshold_from_outcomes(outcome, scores, settings.error_ratio) + intercept)
        recipes[name] = Recipe({component: slope}, intercept, float(threshold))
    return recipes


def _search(trainee: Trainee, grid: Grid) -> None:
    """Leave the candidate with the parameters whose own yes and no give the best m2."""
    results, failure = [], ValueError("empty grid")
    for parameters in ParameterGrid(grid):
        trainee.candidate.parameters = parameters
        try:
            folds = _cross_validate(trainee, SEARCH_FOLDS)
        except ValueError as error:
            failure = error
            continue
        m2 = sum(Confusion.of(trainee.part.outcome[rows], trainee.unseen[rows] > 0).m2 for rows in folds)
        results.append((m2, parameters))
    if not results:
        raise failure
    trainee.candidate.parameters = max(results, key=lambda result: result[0])[1]


def _cross_validate(trainee: Trainee, count: int) -> list[Ints]:
    outcome = trainee.part.outcome[trainee.part.before(HELD_OUT)]
    folds = list(StratifiedKFold(count, shuffle=True, random_state=trainee.seed).split(outcome, outcome))
    for learn, judge in folds:
        trainee.fit(learn)
        trainee.unseen[judge] = trainee.score(judge)
    return [judge for _, judge in folds]

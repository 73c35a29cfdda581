"""Build, fit and read any algorithm in the catalogue."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from imblearn import ensemble as balanced
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from scipy.special import logit
from sklearn import config_context
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from prediction.arrays import Floats, Mask

Estimator = Any  # scikit-learn ships no types
MOST_COMBINATIONS = 200
SAMPLERS = {"under": RandomUnderSampler, "over": RandomOverSampler, "smote": SMOTE}


def _small_tree(**options: Any) -> Estimator:
    return DecisionTreeClassifier(max_depth=2, min_samples_leaf=10, max_features=0.3, **options)


BUILDERS: dict[str, Callable[[], Estimator]] = {
    "logistic": lambda: LogisticRegression(max_iter=200),
    "svm": lambda: LinearSVC(dual=False),
    "random_forest": RandomForestClassifier,
    "adaboost": AdaBoostClassifier,
    # RUSBoost stops once a tree errs on half of all rows, which a fully balanced tree often does at once.
    "rusboost": lambda: balanced.RUSBoostClassifier(_small_tree(class_weight={0: 1.5, 1: 1}), learning_rate=0.1),
    "balanced_forest": balanced.BalancedRandomForestClassifier,
    "balanced_bagging": lambda: balanced.BalancedBaggingClassifier(
        DecisionTreeClassifier(min_samples_leaf=30, max_features=0.25)
    ),
    "easy_ensemble": lambda: balanced.EasyEnsembleClassifier(
        estimator=AdaBoostClassifier(_small_tree(), n_estimators=10, learning_rate=0.5)
    ),
    # One thread: work is spread over processes, and the result must not depend on the machine.
    "booster": lambda: XGBClassifier(
        n_estimators=160,
        learning_rate=0.04,
        max_depth=5,
        min_child_weight=30,
        subsample=0.8,
        colsample_bynode=0.3,
        reg_lambda=20,
        max_bin=64,
        n_jobs=1,
    ),
}


def build(algorithm: str, parameters: dict[str, Any], seed: int) -> Estimator:
    if "sampler" in parameters:
        parameters = {**parameters, "sampler": SAMPLERS[parameters["sampler"]]()}
    return BUILDERS[algorithm]().set_params(random_state=seed, **parameters)


def fit(algorithm: str, parameters: dict[str, Any], seed: int, matrix: Floats, outcome: Mask) -> Estimator:
    # Encoders leave no NaN, and checking for it in every tree of an ensemble is slow.
    with warnings.catch_warnings(), config_context(assume_finite=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        estimator = build(algorithm, parameters, seed).fit(matrix, outcome.astype(np.int8))
    _forget_samples(estimator)
    return estimator


def score(estimator: Estimator, matrix: Floats) -> Floats:
    """Higher means likelier; above zero is the estimator's own yes."""
    if not len(matrix):
        return np.empty(0)
    with config_context(assume_finite=True):
        if hasattr(estimator, "predict_proba"):
            return np.asarray(logit(estimator.predict_proba(matrix)[:, 1].astype(float).clip(1e-3, 1 - 1e-3)))
        return np.asarray(estimator.decision_function(matrix), float)


def _forget_samples(estimator: Estimator) -> None:
    """Fitted samplers hold positions of training rows, or for SMOTE the rows. Predicting needs neither."""
    for name in ("samplers_", "pipelines_", "_sample_weight"):
        estimator.__dict__.pop(name, None)
    for member in getattr(estimator, "estimators_", []):
        if hasattr(member, "steps"):
            member.steps = member.steps[-1:]


def check_grids(grids: Any) -> None:
    """Raises ValueError, naming what is wrong."""
    if not isinstance(grids, dict) or not grids:
        raise ValueError('{"logistic": {"C": [0.1, 1]}, ...}')
    for algorithm, grid in grids.items():
        if algorithm not in BUILDERS:
            raise ValueError(f"{algorithm} is not one of {', '.join(BUILDERS)}")
        try:
            combinations = ParameterGrid(grid)
            if len(combinations) > MOST_COMBINATIONS:
                raise ValueError(f"more than {MOST_COMBINATIONS} combinations")
            for parameters in combinations:
                build(algorithm, parameters, seed=0)
        except (TypeError, KeyError, ValueError) as error:
            raise ValueError(f"{algorithm}: {str(error).partition(' for estimator')[0]}") from error

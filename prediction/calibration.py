"""Turn scores into probabilities."""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from prediction.arrays import Floats, Mask

Bounds = tuple[float | None, float | None]
FREE: Bounds = (None, None)


def fit_log_odds(
    outcome: Mask, terms: list[tuple[Floats | Mask, float, float, Bounds]], offset: Floats | float = 0.0
) -> Floats:
    """Logistic regression in which each weight leaves its prior only as far as the outcomes support.

    A term is its values, then its weight's prior mean, prior standard deviation and bounds.
    """
    columns, means, deviations, bounds = zip(*terms, strict=True)
    matrix = np.column_stack(columns).astype(float)
    prior, precision = np.array(means, float), np.array(deviations, float) ** -2

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_odds, away = matrix @ weights + offset, weights - prior
        value = np.logaddexp(0, log_odds).sum() - log_odds[outcome].sum() + precision @ away**2 / 2
        return value, matrix.T @ (expit(log_odds) - outcome) + precision * away

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=bounds).x)


def shift_to_rate(log_odds: Floats, outcome: Mask) -> float:
    """What to add to the log-odds so that the mean risk is the observed rate."""
    rate = (outcome.sum() + 0.5) / (len(outcome) + 1)
    return float(brentq(lambda shift: expit(log_odds + shift).mean() - rate, -50, 50))

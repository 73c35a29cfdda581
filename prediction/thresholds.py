"""Where to cut a ranking: at the least w1·e1 + w2·e2. `error_ratio` is w1/w2."""

import numpy as np
from sklearn.metrics import roc_curve

from prediction.arrays import Floats, Mask


def threshold_from_outcomes(outcome: Mask, score: Floats, error_ratio: float) -> float:
    """Infinite where flagging nobody is the best that the scores can do."""
    type_1_errors, reached, thresholds = roc_curve(outcome, score)
    return float(thresholds[np.argmin(error_ratio * type_1_errors + 1 - reached)])


def threshold_for_calibrated(rate: float, error_ratio: float) -> float:
    """The same minimum for calibrated risks that average `rate`, without the noise of a small sample.

    Flagging a risk p adds w1·(1 - p)/(1 - rate) to the expected errors and takes away w2·p/rate.
    """
    return error_ratio * rate / (error_ratio * rate + 1 - rate)

"""The statistics of a trial that is randomised by household."""

from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from prediction.arrays import Ints, Mask

LEAST_HOUSEHOLDS = 10  # in each arm
POWER = 0.8
ALLOWANCE_FOR_REPEATS = 1.25


@dataclass(frozen=True)
class Effect:
    """`points` is the controls' no-show rate less that of the called, as a share."""

    controls: int
    called: int
    control_rate: float
    called_rate: float
    low: float
    high: float
    p_value: float

    @property
    def points(self) -> float:
        return self.control_rate - self.called_rate


def effect_of_calling(missed: Mask, is_control: Mask, household: Ints) -> Effect | None:
    """The 95% interval treats a household's appointments as one observation. None while there are too few."""
    rates, variances, freedom = [], [], []
    for arm in (is_control, ~is_control):
        homes = np.unique(household[arm], return_inverse=True)[1]
        if (count := homes.max(initial=-1) + 1) < LEAST_HOUSEHOLDS:
            return None
        rates.append(float(missed[arm].mean()))
        residuals = np.bincount(homes, missed[arm] - rates[-1])
        variances.append(count / (count - 1) * float(residuals @ residuals) / arm.sum() ** 2)
        freedom.append(count - 1)
    if not (error := sqrt(sum(variances))):
        return None
    degrees = error**4 / sum(variance**2 / free for variance, free in zip(variances, freedom, strict=True))
    points, margin = rates[0] - rates[1], float(stdtrit(degrees, 0.975)) * error
    p_value = 2 * float(stdtr(degrees, -abs(points) / error))
    return Effect(
        int(is_control.sum()), int((~is_control).sum()), rates[0], rates[1], points - margin, points + margin, p_value
    )


def appointments_needed(rate: float, points: float) -> int:
    """In both arms together, to find a fall of `points` four times in five."""
    spread = rate * (1 - rate) + (rate - points) * (1 - rate + points)
    return 2 * ceil(ALLOWANCE_FOR_REPEATS * (ndtri(0.975) + ndtri(POWER)) ** 2 * spread / points**2)

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from prediction import monitoring
from prediction.trial import appointments_needed, effect_of_calling


def simulated_trial(rng, points, households=500):
    """Households come back several times and have habits, so their appointments are not independent."""
    household = np.repeat(np.arange(households), rng.geometric(0.3, households))
    is_control = (rng.random(households) < 0.5)[household]
    chance = 0.12 + 0.8 * rng.beta(0.6, 1.2, households)[household] - points * ~is_control
    return effect_of_calling(rng.random(len(household)) < chance, is_control, household)


def test_the_studys_trial_is_10_3_points_with_p_near_0_002():
    # 26.5 of 248 is the 10.7% that it prints.
    effects = [
        effect_of_calling(np.r_[np.arange(247) < 52, np.arange(248) < missed], np.arange(495) < 247, np.arange(495))
        for missed in (26, 27)
    ]
    assert np.mean([effect.points for effect in effects]) == pytest.approx(0.103, abs=0.001)
    assert round(effects[1].p_value, 3) == 0.002


def test_a_planted_effect_of_ten_points_is_recovered():
    rng = np.random.default_rng(0)
    effects = [simulated_trial(rng, 0.10) for _ in range(400)]
    assert np.mean([effect.points for effect in effects]) == pytest.approx(0.10, abs=0.005)
    assert np.mean([effect.low <= 0.10 <= effect.high for effect in effects]) > 0.92


def test_without_an_effect_the_interval_covers_zero_95_times_in_100():
    rng = np.random.default_rng(1)
    effects = [simulated_trial(rng, 0) for _ in range(2000)]
    assert np.mean([effect.low <= 0 <= effect.high for effect in effects]) == pytest.approx(0.95, abs=0.015)


def test_a_trial_of_the_planned_size_finds_the_effect_four_times_in_five():
    rng, size = np.random.default_rng(0), appointments_needed(0.35, 0.10)
    is_control = np.arange(size) % 2 == 0
    trials = (
        effect_of_calling(rng.random(size) < 0.25 + 0.10 * is_control, is_control, np.arange(size)) for _ in range(500)
    )
    assert 0.8 < np.mean([effect.low > 0 for effect in trials]) < 0.95


def listed_weeks(true_chance, calls_work=False):
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-1.5, 0.8, 40_000))
    listed = risk > 0.28
    reached = listed & (rng.random(len(risk)) < 0.7) & calls_work
    missed = (rng.random(len(risk)) < true_chance(risk)) & ~(reached & (rng.random(len(risk)) < 0.8))
    day = pd.Timestamp("2026-10-05") + pd.to_timedelta(rng.integers(5, size=len(risk)), "D")
    return pd.DataFrame({"date": day, "risk": risk, "listed": listed, "reached": reached, "missed": missed})


def test_calls_that_work_are_not_mistaken_for_a_worse_model():
    uncalled, called = (listed_weeks(lambda risk: risk, calls_work) for calls_work in (False, True))
    [before], [after] = monitoring.weeks(uncalled), monitoring.weeks(called)
    assert after.rate < before.rate - 0.04
    assert after.lift == pytest.approx(before.lift, rel=0.05)
    assert monitoring.drift(called) is None


def test_drift_in_the_rate_and_in_the_ranking_are_told_apart():
    assert monitoring.drift(listed_weeks(lambda risk: risk + 0.06)) == "rate"
    assert monitoring.drift(listed_weeks(lambda risk: risk.mean())) == "ranking"

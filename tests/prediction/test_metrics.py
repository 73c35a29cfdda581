import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn.metrics import matthews_corrcoef, roc_auc_score

from prediction.metrics import Confusion, auc, calibration_error
from prediction.thresholds import threshold_for_calibrated, threshold_from_outcomes


def test_the_studys_list_turns_a_rate_of_20_percent_into_10_2():
    listed = Confusion(tp=98, fp=172, fn=102, tn=628)
    assert (listed.p_c, listed.p_r) == pytest.approx((0.27, 0.49))


def test_a_list_of_1_percent_that_reaches_5_percent_has_m1_of_5():
    assert Confusion(tp=10, fp=0, fn=190, tn=800).m1 == pytest.approx(5)


def test_the_studys_trial_has_m1_of_9_8_and_m2_of_0_47():
    listed = Confusion(tp=49, fp=1, fn=51, tn=899)
    assert (listed.p_c, listed.p_r, listed.m1, round(listed.m2, 2)) == pytest.approx((0.05, 0.49, 9.8, 0.47))


def test_each_error_is_a_share_of_its_own_class():
    listed = Confusion(tp=30, fp=20, fn=10, tn=180)
    assert (listed.type_1_error, listed.type_2_error) == (0.1, 0.25)


@given(st.integers(0, 1000))
def test_measures_agree_with_the_libraries(seed):
    rng = np.random.default_rng(seed)
    outcome = rng.random(200) < 0.3
    score = (rng.random(200) + 0.3 * outcome).round(1)
    listed = Confusion.of(outcome, score > 0.6)
    assert auc(outcome, score).value == pytest.approx(roc_auc_score(outcome, score))
    assert listed.mcc == pytest.approx(matthews_corrcoef(outcome, score > 0.6))
    assert listed.geometric_mean == pytest.approx(geometric_mean_score(outcome, score > 0.6))


def test_the_standard_error_of_auc_matches_its_spread_over_samples():
    rng, outcome = np.random.default_rng(0), np.arange(400) < 80
    estimates = [auc(outcome, rng.normal(size=400) + outcome) for _ in range(600)]
    assert np.mean([one.error for one in estimates]) == pytest.approx(np.std([one.value for one in estimates]), rel=0.1)


def test_a_ranking_of_ties_has_no_lift_whatever_its_order():
    assert Confusion.of_top(np.arange(100) < 20, np.ones(100), 0.2).m1 == pytest.approx(1)


def test_calibration_error_is_the_mean_gap():
    assert calibration_error(np.tile([True, False, False, False], 100), np.full(400, 0.45)) == pytest.approx(0.2)


@pytest.mark.parametrize("ratio", [0.5, 1.5, 3])
def test_the_threshold_for_calibrated_risks_is_where_weighted_errors_are_least(ratio):
    rng = np.random.default_rng(0)
    risk = rng.beta(2, 8, 400_000)
    found = threshold_from_outcomes(rng.random(len(risk)) < risk, risk, ratio)
    assert threshold_for_calibrated(risk.mean(), ratio) == pytest.approx(found, abs=0.015)


def test_scores_that_point_the_wrong_way_flag_nobody():
    assert threshold_from_outcomes(np.array([True, False]), np.array([0.1, 0.9]), 1.5) == np.inf

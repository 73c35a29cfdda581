from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from noshow_site.demo.simulator import simulate
from prediction import algorithms, pipeline, storage
from prediction.calendar import WorkingDays
from prediction.catalogue import STUDY_GRIDS
from prediction.encoding import RateEncoder
from prediction.metrics import auc, calibration_error
from prediction.parts import HOSPITAL, Settings
from prediction.splitting import split_into_periods
from prediction.targets import NO_SHOW
from tests import cast


def replay(records, cut_off, settings=None):
    """Train on what came before the cut-off, and score what came after."""
    later = ((records["date"] >= pd.Timestamp(cut_off)) & (records["status"] != "cancelled")).to_numpy()
    hidden = NO_SHOW.forget_outcomes(records, later)
    model, assembly = pipeline.train(NO_SHOW, hidden, settings=settings)
    asked = later & NO_SHOW.in_time(records)
    return (
        model,
        assembly,
        model.predict(hidden, asked, WorkingDays(), explain=True),
        (records["status"][asked] == "no_show").to_numpy(),
    )


@pytest.fixture(scope="module")
def replayed():
    records = cast.as_records(simulate(24_000, cast.TODAY, specialties=3, seed=5))
    return records, *replay(records, cast.TODAY - timedelta(100))


def test_later_dates_are_ranked_well_with_calibrated_risks(replayed):
    _, _, assembly, scored, missed = replayed
    assert auc(missed, scored["risk"].to_numpy()).value > 0.67
    assert calibration_error(missed, scored["risk"].to_numpy()) < 0.03
    assert missed[scored["flagged"]].mean() > 1.5 * missed.mean()
    assert assembly.report["overall"]["verdict"] == "useful"


def test_each_specialty_gets_an_imbalanced_learn_model_and_a_threshold_of_its_own(replayed):
    records, model, assembly, _, _ = replayed
    scorers = [model.scorer(name) for name in records["specialty"].cat.categories]
    assert all(type(scorer.estimators["own"]).__module__.startswith("imblearn") for scorer in scorers)
    assert len({scorer.recipe.threshold for scorer in scorers}) == 3
    assert [one["fate"] for one in assembly.report["candidates"]["Cardiology"]].count("dropped") >= 2


def test_the_first_reason_for_the_riskiest_is_their_record(replayed):
    riskiest = replayed[3].nlargest(30, "risk")["reasons"]
    assert np.mean([reasons[0]["topic"] == "history" and reasons[0]["misses"] > 0 for reasons in riskiest]) > 0.8


def test_a_same_day_booking_gets_the_low_risk_of_its_kind(replayed):
    records, model = replayed[:2]
    scored = model.predict(records, ~NO_SHOW.in_time(records), WorkingDays())
    assert scored["risk"].max() < 0.05
    assert not scored["flagged"].any()


@pytest.mark.slow
def test_a_specialty_with_a_pattern_of_its_own_leans_on_its_own_model():
    records = cast.as_records(simulate(16_000, cast.TODAY, specialties=12, seed=2))
    odd_one, rng = records["specialty"] == "Cardiology", np.random.default_rng(0)
    chance = np.where(records["insurance"] == "Private", 0.5, 0.1)
    records.loc[odd_one, "status"] = np.where(rng.random(len(records)) < chance, "no_show", "attended")[odd_one]
    report = pipeline.train(NO_SHOW, records)[1].report["specialties"]["Cardiology"]
    assert report["model"]["auc"] > report["pooled"]["auc"] + 0.03


@pytest.mark.parametrize("absent", ["cell", "column"])
def test_a_category_that_the_history_always_gave_counts_as_usual_where_a_schedule_lacks_it(absent):
    days = np.arange(900)
    features = pd.DataFrame({"payer": np.where(days % 3, "public", "private"), "area": days % 30}).astype(str)
    encoder = RateEncoder(crosses=(("payer", "area"),))
    encoder.fit_transform(features.astype("category"), days % 3 == 0, days, days)
    given = pd.DataFrame({"payer": ["public"], "area": ["unseen"]}).astype("category")
    lacking = given.where(np.zeros((1, 2), bool)) if absent == "cell" else given[[]]
    assert encoder.transform(lacking).tolist() == encoder.transform(given).tolist()


def test_risks_follow_a_recent_change_in_the_rate():
    records, rng = cast.as_records(simulate(24_000, cast.TODAY, specialties=1, seed=1)), np.random.default_rng(0)
    worse = (records["date"] > pd.Timestamp(cast.TODAY - timedelta(130))) & (rng.random(len(records)) < 0.15)
    records.loc[worse & (records["status"] == "attended"), "status"] = "no_show"
    scored = replay(records, cast.TODAY - timedelta(50))[2]
    assert scored["risk"].mean() == pytest.approx(0.21 + 0.15 * 0.79, abs=0.025)


def test_a_history_of_ids_and_dates_alone_is_enough():
    records = cast.as_records(cast.history())
    bare = records.assign(
        **{name: records[name].where(records.index < 0) for name in (*NO_SHOW.optional_inputs, "specialty")}
    )
    model, _, scored, missed = replay(bare, cast.TODAY - timedelta(60))
    assert model.specialties == {HOSPITAL}
    assert auc(missed, scored["risk"].to_numpy()).value > 0.58


@pytest.mark.slow
def test_the_studys_method_tries_all_eight_algorithms_on_their_grids():
    small = {
        name: grid | ({"n_estimators": [4]} if name not in ("logistic", "svm") else {})
        for name, grid in STUDY_GRIDS.items()
    }
    records = cast.as_records(simulate(2_500, cast.TODAY, specialties=1))
    _, assembly, scored, missed = replay(records, cast.TODAY - timedelta(100), Settings("study", grids=small))
    candidates = assembly.report["candidates"]["Cardiology"]
    assert [one["algorithm"] for one in candidates] == list(STUDY_GRIDS)
    assert sorted(one["fate"] for one in candidates) == ["chosen"] + ["finalist"] * 7
    assert all(
        value in small[one["algorithm"]][name] for one in candidates for name, value in one["parameters"].items()
    )
    assert scored["risk"].mean() == pytest.approx(missed.mean(), abs=0.06)


@pytest.mark.parametrize("days", [[0] * 96 + [1, 2, 3, 4], [0, 1, 2, 3] + [4] * 96, list(range(100))])
def test_every_period_has_a_day_however_lopsided_the_history(days):
    periods = split_into_periods(np.array(days))
    assert set(periods) == {0, 1, 2, 3}
    assert pd.Series(periods).groupby(np.array(days)).nunique().max() == 1


@pytest.mark.parametrize(
    ("algorithm", "parameters"),
    [(name, {}) for name in algorithms.BUILDERS]
    + [("balanced_bagging", {"sampler": name}) for name in algorithms.SAMPLERS],
)
def test_every_algorithm_learns_repeats_itself_and_survives_storage(algorithm, parameters):
    if algorithm == "perceptron":
        pytest.importorskip("torch")
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=(1500, 4)).astype(np.float32)
    outcome = matrix.sum(axis=1) + rng.normal(size=1500) > 1.5
    first, second = (algorithms.fit(algorithm, parameters, 0, matrix[:1000], outcome[:1000]) for _ in range(2))
    scores = algorithms.score(first, matrix[1000:])
    assert auc(outcome[1000:], scores).value > (
        0.7 if algorithm == "decision_tree" else 0.75
    )  # one tree says only yes or no
    np.testing.assert_array_equal(scores, algorithms.score(storage.loads(storage.dumps(second)), matrix[1000:]))

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError

from models_registry import versions
from tests import cast

HISTORY = cast.history()
CAME = HISTORY["status"] == "attended"
NOISE = np.random.default_rng(0).integers(90, 160, len(HISTORY))


@pytest.mark.parametrize(
    "pressure",
    [np.where(CAME, NOISE, np.nan), np.where(CAME & (NOISE < 110), NOISE, np.nan), np.where(CAME, NOISE, 0), NOISE],
    ids=["only if they came", "for some who came", "zero if they did not", "never in a schedule"],
)
def test_a_predictor_that_is_only_filled_in_after_the_visit_is_refused_by_name(noshow, pressure):
    noshow.load(pd.concat([HISTORY.assign(Pressure=pressure), cast.schedule()]), "--map", "Pressure=predictor")
    assert "The column “Pressure” was refused" in noshow.train()
    assert versions.live_version().report["overall"]["model"]["auc"] < 0.8


def test_a_standard_column_filled_in_afterwards_is_refused_too(noshow):
    noshow.load(HISTORY.assign(provider=HISTORY["provider"].where(CAME)))
    assert "The column “Clinician” was refused" in noshow.train()


def test_an_honest_predictor_is_used_and_given_as_a_reason(noshow):
    noshow.load(
        HISTORY.assign(Transport=np.where(np.where(CAME, 100, 135) > NOISE, "none", "car")),
        "--map",
        "Transport=predictor",
    )
    assert "refused" not in noshow.train()
    noshow.load(cast.schedule().assign(Transport="none"), "--map", "Transport=predictor")
    assert noshow.table("call_list")["reasons"].str.contains("Transport: none").all()


@pytest.mark.parametrize("always", ["no_show", "booked"])
def test_a_specialty_that_never_records_attendance_is_left_out_of_training_and_lists(noshow, always):
    def with_silent(rows):
        return rows.assign(specialty=rows["specialty"].mask(rows.index % 5 == 0, "Silent"))

    history = with_silent(HISTORY)
    noshow.load(history.assign(status=history["status"].mask(history["specialty"] == "Silent", always)))
    assert "Silent never records attendance" in noshow.train()
    assert versions.live_version().report["overall"]["rate"] < 0.25
    noshow.load(with_silent(cast.schedule()))
    assert set(noshow.table("call_list")["specialty"]) == {"Cardiology", "Dermatology"}


@pytest.mark.parametrize("rows", [HISTORY.head(0), HISTORY.head(100), HISTORY[CAME], HISTORY.assign(date="2026-10-20")])
def test_too_little_history_is_told_how_much_is_needed(noshow, rows):
    if len(rows):
        noshow.load(rows)
    with pytest.raises(CommandError, match=r"at least 200 past appointments.* 5 days.* 20 missed"):
        noshow.train()
    assert versions.live_version() is None


def test_on_shuffled_outcomes_the_report_says_that_the_model_is_no_better_than_chance(noshow, signed_in):
    noshow.load(cast.shuffled_outcomes(HISTORY))
    noshow.train()
    assert "The model is no better than chance" in signed_in("analyst").get("/model/").text


def test_a_list_that_flags_nobody_says_so_and_offers_the_full_ranking(noshow, signed_in):
    noshow.load(cast.shuffled_outcomes(HISTORY))
    noshow.train()
    noshow.load(schedule := cast.schedule(rows=10))
    assert "--all writes the full ranking" in noshow("call_list", "-o", noshow.folder / "list.csv")
    assert len(noshow.table("call_list", "--all")) == len(schedule)
    assert "The full ranking shows everyone" in signed_in("agent").get("/lists/").text

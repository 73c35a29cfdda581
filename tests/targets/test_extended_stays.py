import io
import json

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import cross_val_score

from api.models import Token
from hospital.models import AuditEntry, Specialty
from models_registry import versions
from noshow_site.privacy import patients
from outreach.watch.models import Review
from prediction import pipeline, preparation
from prediction.calendar import WorkingDays
from prediction.methods.studies import extended_stays
from prediction.parts import Settings
from prediction.targets import extended_stay
from scheduling.history.stays import records
from scheduling.models import Admission
from tests.cast import TODAY
from tests.targets.conftest import HOSPITAL, days_ago
from training.models import TrainingSettings

LIST = "/watch/extended_stay/"


def admissions(rows=4_000):
    return HOSPITAL.admissions(rows, days_ago(700), days_ago(-30), TODAY)


def stored():
    return records(Admission.objects.all())


def load_stays(noshow, **days_by_drg):
    stays = [(drg, days) for drg, lengths in days_by_drg.items() for days in lengths]
    noshow.load(
        pd.DataFrame(stays, columns=["drg", "stay_days"]).rename_axis("admission_id").reset_index(), kind="admissions"
    )


@pytest.fixture
def quick_study(monkeypatch):
    few = {"gradient_boosting", "adaboost", "extra_trees", "xgboost", "random_forest"}
    entrants = {
        name: own | ({"n_estimators": 4} if name in few else {"max_iter": 2} if name == "neural_network" else {})
        for name, own in extended_stays.ENTRANTS.items()
    }
    for name, value in {
        "ENTRANTS": entrants,
        "FOLDS": 3,
        "TREES": 10,
        "RFECV_TREES": 2,
        "RFECV_STEP": 0.4,
        "TRIALS": extended_stays.TRIALS[:2],
    }.items():
        monkeypatch.setattr(extended_stays, name, value)


def test_a_stay_is_extended_past_three_times_its_drgs_mean(noshow):
    # A's mean is 3, so 9 is not past it. S counts its same-day stays as a day each: a mean of 1.15.
    load_stays(noshow, A=[2] * 13 + [9, 10], S=[0] * 19 + [4])
    found = stored().assign(extended=extended_stay().outcome)
    assert found.query("extended == 1")[["drg", "stay_days"]].values.tolist() == [["a", 10], ["s", 4]]
    assert extended_stay(multiple=2).outcome(stored()).sum() == 3


def test_a_rare_drg_leans_on_the_hospitals_mean_and_a_national_table_overrules_both(noshow):
    load_stays(noshow, **{"065": [2] * 50, "rare": [40], "": [30]})
    assert extended_stay().outcome(stored()).tolist()[-3:] == [0, 1, 1]
    noshow.load("drg,mean_days\nRARE,20\n65,0.5\n", kind="drg_means")
    assert extended_stay().outcome(stored()).tolist()[-3:] == [0, 0, 1]
    assert extended_stay(multiple=1.5).outcome(stored()).tolist()[0] == 1  # a mean is never under a day


def test_means_come_from_the_training_part_alone(noshow):
    rows = admissions().dropna(subset="discharged_on")
    rows = rows.assign(
        stay_days=(pd.to_datetime(rows.pop("discharged_on")) - pd.to_datetime(rows["admitted_on"])).dt.days
    )
    noshow.load(rows, kind="admissions")
    history = preparation.prepare(extended_stay(), before := stored(), WorkingDays(), Settings())[0].rows
    is_later = before.index.isin(history.index[history["period"] == 3])
    changed = before.assign(stay_days=before["stay_days"].mask(is_later, 1))
    after = preparation.prepare(extended_stay(), changed, WorkingDays(), Settings())[0].rows
    earlier = history.index[history["period"] < 2]
    assert after["amount"][earlier].corr(history["amount"][earlier]) > 0.999
    assert after["amount"][earlier].mean() == pytest.approx(history["amount"][earlier].mean(), rel=0.02)


def test_a_patient_still_in_hospital_is_no_short_stay_nor_are_the_latest_weeks_learnt_from(noshow):
    noshow.load(admissions(), kind="admissions")
    found = stored().assign(extended=extended_stay().outcome)
    assert found["extended"][found["ended"].isna()].isna().all()
    assert found["extended"][found["date"] > pd.Timestamp(days_ago(20))].isna().all()
    assert found["extended"][found["date"] < pd.Timestamp(days_ago(120))].notna().mean() > 0.99


def test_nothing_known_only_from_the_day_of_admission_on_changes_a_feature(noshow):
    noshow.load(admissions(300).assign(patient_id=lambda rows: rows.index % 9).drop(columns="name"), kind="admissions")
    before = stored()

    @given(st.sampled_from(before.index.tolist()), st.integers(0, 40))
    def check(row, longer):
        is_open = ~(before["ended"] < before["date"][row])
        changed = before.assign(
            drg=before["drg"].mask(is_open),
            stay_days=before["stay_days"] + is_open * longer,
            ended=before["ended"] + pd.to_timedelta(is_open * longer, "D"),
        )
        first, second = (extended_stay().features(one, one.index == row, WorkingDays()) for one in (before, changed))
        pd.testing.assert_frame_equal(first, second)

    check()
    assert extended_stay().features(before, np.ones(len(before), bool), WorkingDays())["admissions"].max() > 20


@pytest.mark.slow
def test_on_shuffled_labels_both_methods_report_chance_where_smote_before_the_split_would_not(noshow, quick_study):
    rows = admissions(3_000).dropna(subset="discharged_on")
    days = (pd.to_datetime(rows.pop("discharged_on")) - pd.to_datetime(rows.pop("admitted_on"))).dt.days
    order = np.random.default_rng(0).permutation(len(rows))
    noshow.load(rows.assign(stay_days=days.to_numpy()[order], drg=rows["drg"].to_numpy()[order]), kind="admissions")
    target = extended_stay(multiple=2)
    for method in ("default", "study"):
        overall = pipeline.train(target, stored(), settings=Settings(method))[1].report["overall"]
        assert overall["verdict"] == "chance"
        assert overall["model"]["auc_low"] < 0.5 < overall["model"]["auc_high"]
    history, matrix = preparation.prepare(target, stored(), WorkingDays(), Settings("study"))
    copies = SMOTE(random_state=0).fit_resample(matrix, history.rows["outcome"])
    assert cross_val_score(ExtraTreesClassifier(20, random_state=0), *copies, cv=3, scoring="roc_auc").mean() > 0.85


def test_the_studys_report_has_its_comparison_trials_and_top_features(noshow, quick_study, signed_in):
    TrainingSettings.objects.create(multiple=2)
    noshow.load(admissions(2_000), kind="admissions")
    noshow.train("extended_stay", "--method", "study")
    report = versions.live_version("extended_stay").report
    assert [one["fate"] for one in report["candidates"][""]] == ["finalist"] * 9 + ["chosen"]
    best = report["study"]["trials"][report["study"]["best_trial"]]
    assert [best["kept"], best["score"]] in best["curve"]
    assert 0 < len(report["study"]["top_columns"]) <= best["kept"]
    page = signed_in("analyst").get("/model/").text
    assert all(
        text in page for text in ('id="folds"', 'id="trials"', "Top features", "Adjusted relative risk", "past 2 times")
    )
    assert len(noshow.table("predict", "extended_stay")) == Admission.objects.filter(discharged_on=None).count()
    with pytest.raises(CommandError, match="one model for the whole hospital"):
        noshow.train("extended_stay", "--method", "study", "--specialty", "Cardiology")


def test_ids_and_lengths_with_one_more_column_are_enough_and_gaps_are_kept(noshow):
    rng = np.random.default_rng(0)
    age = rng.integers(90, size=2_000)
    rows = pd.DataFrame({"admission_id": np.arange(2_000), "stay_days": rng.exponential(1 + age / 10).round()})
    noshow.load(rows, kind="admissions")
    with pytest.raises(CommandError, match="no column that this method could predict from"):
        noshow.train("extended_stay")
    noshow.load(rows.assign(age=np.where(rng.random(2_000) < 0.3, np.nan, age)), kind="admissions")
    noshow.train("extended_stay")
    report = versions.live_version("extended_stay").report
    assert (report["rows"], report["split"]) == (2_000, "patient")
    noshow.load("admission_id,age\nyoung1,5\nold1,85\nunknown1,\n", kind="admissions")
    risk = noshow.table("predict", "extended_stay").set_index("admission_id")["risk"].astype(float)
    assert risk["young1"] < risk["unknown1"] < risk["old1"]
    assert "Version 2 went live" in noshow.train("extended_stay")


def test_a_coordinators_watch_list(located, signed_in, visit):
    coordinator = signed_in("coordinator")
    assert "Import past admissions" in coordinator.get("/", follow=True).text
    located.load(rows := admissions(), kind="admissions")
    signed_in("analyst").post("/admin/training/trainingrun/retrain/", {"target": "extended_stay"})
    located.work()

    # The list is the flagged coming admissions, highest risk first, with reasons
    risks = located.table("predict", "extended_stay", "--from", TODAY).astype({"risk": float})
    expected = (
        risks.query("flagged == '1'").sort_values("risk", ascending=False, kind="stable")["admission_id"].tolist()
    )
    page = visit(coordinator, LIST)
    first, second, *_ = cases = page.context["cases"]
    assert [case.record.code for case in cases] == expected
    assert "Charlson score: " in page.text
    assert AuditEntry.objects.filter(action="saw a watch list", patients__contains=f" {first.patient.pk} ").exists()

    # A note stays text, outlasts a new upload, and is in the file and the API
    coordinator.post(f"{LIST}review/", {"admission": first.record.pk, "note": "=<b>Bed booked"})
    located.load(f"patient_id\n{second.patient.code}\n", kind="deaths")
    page = visit(coordinator, LIST)
    assert "=&lt;b&gt;Bed booked" in page.text
    assert second.patient.code not in visit(coordinator, f"{LIST}?cut=all").text
    table = pd.read_csv(io.BytesIO(coordinator.get(f"{LIST}list.csv").content), dtype=str).set_index("admission_id")
    assert table.loc[first.record.code, ["reviewed_by", "note"]].tolist() == ["coordinator", "'=<b>Bed booked"]
    answer = coordinator.get(
        f"/api/v1{LIST[:-1]}", headers={"Authorization": f"Bearer {Token.make(coordinator.user)}"}
    ).json()
    assert [one["admission_id"] for one in answer["items"]] == table.index.tolist()
    coordinator.post(f"{LIST}review/", {"admission": first.record.pk, "reopen": ""})
    assert "Bed booked" not in visit(coordinator, LIST).text

    # A file can call an admission off, and put it back
    for status, is_listed in (("Anulado", False), ("Planned", True)):
        located.load(f"admission_id,Status\n{first.record.code},{status}\n", kind="admissions")
        assert (
            first.record.code in [case.record.code for case in visit(coordinator, LIST).context["cases"]]
        ) == is_listed
        assert (first.record.code in located.table("predict", "extended_stay")["admission_id"].tolist()) == is_listed

    # One who is limited to a specialty sees and marks only that
    other = Specialty.objects.exclude(pk=first.record.specialty_id).first()
    coordinator.user.specialties.add(other)
    assert {case.record.specialty for case in visit(coordinator, f"{LIST}?cut=all").context["cases"]} == {other}
    assert (
        "no longer on the list" in coordinator.post(f"{LIST}review/", {"admission": first.record.pk}, follow=True).text
    )

    # And the patient's own data has it all, until it is erased
    held = json.loads(patients.export(first.patient, None))
    assert held["reviews"][0]["note"] == "=<b>Bed booked"
    assert len(held["admissions"]) == (rows["patient_id"] == first.patient.code).sum()
    patients.erase(first.patient, None)
    assert not Review.objects.exists()


def test_a_column_that_planned_admissions_lack_is_refused_and_the_model_that_used_it_is_replaced(noshow):
    rows = admissions()
    ended = rows.dropna(subset="discharged_on")
    days = (pd.to_datetime(ended["discharged_on"]) - pd.to_datetime(ended["admitted_on"])).dt.days
    charges = (days + 1) * np.random.default_rng(0).lognormal(0, 0.8, len(days))
    noshow.load(ended.assign(Charges=charges.round()), "--map", "Charges=predictor", kind="admissions")
    noshow.train("extended_stay")
    flattered = versions.live_version("extended_stay").report["overall"]["model"]["auc"]
    noshow.load(rows[rows["discharged_on"].isna()].drop(columns="comorbidities"), kind="admissions")
    noshow.train("extended_stay")
    live = versions.live_version("extended_stay")
    assert live.exclusions["columns"] == ["comorbidities", "predictor:Charges"]
    assert live.report["overall"]["model"]["auc"] < flattered - 0.05


def test_a_model_with_too_few_held_out_cases_claims_nothing_and_replaces_no_judged_one(noshow):
    def load(cases_in_last_fifth):
        days = np.where((np.arange(1_000) % 12 == 0) & (np.arange(1_000) < 790 + 12 * cases_in_last_fifth), 30, 2)
        rows = {"admission_id": np.arange(1_000), "stay_days": days}
        noshow.load(
            pd.DataFrame(
                rows | {"admitted_on": pd.date_range("2023-01-01", periods=1_000), "age": np.arange(1_000) % 4 + 40}
            ),
            kind="admissions",
        )

    load(20)
    assert "AUC" in noshow.train("extended_stay")
    load(2)
    said = noshow.train("extended_stay")
    assert "too few cases" in said
    assert "Version 2 did not go live: it could not be judged" in said

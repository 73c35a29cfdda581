import zipfile
from datetime import timedelta
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError
from django.forms import model_to_dict

from jobs import runner
from jobs.models import Job
from models_registry import stored_models, versions
from models_registry.models import ModelVersion, Promotion, StoredFit
from prediction import algorithms, pipeline
from tests import cast
from training import runs
from training.models import Scratch, TrainingRun, TrainingSettings

RUNS = "/admin/training/trainingrun/"


def risks(noshow):
    return noshow.table("predict").set_index("appointment_id")["risk"].astype(float)


def test_the_first_model_goes_live_with_each_specialtys_measures(trained):
    version = versions.live_version()
    assert [row.specialty for row in version.specialties.all()] == ["", "Cardiology", "Dermatology"]
    for row in version.specialties.all():
        assert (row.m1, row.m2) == pytest.approx((row.p_r / row.p_c, row.p_r * (1 - row.p_c)))
        assert row.auc > 0.55
    assert not Scratch.objects.exists()


def test_every_pending_record_is_scored_whatever_its_date_or_specialty_and_names_its_version(trained):
    schedule = cast.schedule()
    schedule.loc[:2, "specialty"] = ["Brand new", None, "CARDIOLOGY"]
    trained.load(schedule)
    trained.load("appointment_id,patient_id,date\nold,nobody,2020-01-15\n")
    table = trained.table("predict")
    assert table["appointment_id"].tolist() == [*schedule["appointment_id"], "old"]
    assert table["risk"].astype(float).between(0.01, 0.9).all()
    assert set(table["model_version"]) == {"1"}
    assert trained.table("predict", "--to", "2020-12-31")["appointment_id"].tolist() == ["old"]


def test_a_risk_does_not_depend_on_which_other_days_are_scored(trained):
    trained.load(pd.concat([cast.schedule(), cast.schedule(cast.TOMORROW + timedelta(1))]))
    alone = trained.table("predict", "--to", cast.TOMORROW).set_index("appointment_id")["risk"].astype(float)
    np.testing.assert_allclose(alone, risks(trained)[alone.index], atol=1e-6)


@pytest.mark.slow
def test_the_same_data_and_seed_give_the_same_model_and_another_seed_does_not(trained):
    trained.load(cast.schedule())
    trained.train()
    first = risks(trained)
    assert "each figure is from that version's own held-out records" in trained.train()
    assert versions.live_version().number == 3
    assert risks(trained).equals(first)
    TrainingSettings.objects.create(seed=1)
    trained.train()
    versions.promote(ModelVersion.objects.first(), Promotion.Reason.BY_HAND)
    assert not risks(trained).equals(first)


@pytest.mark.slow
def test_a_worse_model_is_kept_out_and_a_better_one_goes_live(noshow, monkeypatch):
    history = cast.history(5_000)
    noshow.load(history.head(3_500))
    noshow.train()
    noshow.load(history)
    with monkeypatch.context() as patch:
        fit = algorithms.fit
        patch.setattr(algorithms, "fit", lambda *arguments: fit(*arguments[:4], arguments[4][::-1]))
        said = noshow.train()
    assert "Version 2 did not go live" in said
    assert "records that neither had learnt from" in said
    assert versions.live_version().number == 1
    versions.promote(ModelVersion.objects.first(), Promotion.Reason.BY_HAND)
    assert "Version 3 went live" in noshow.train()


def test_retraining_one_specialty_leaves_the_others_as_they_were(trained):
    schedule = cast.schedule().set_index("appointment_id", drop=False)
    trained.load(schedule)
    before = risks(trained)
    TrainingSettings.objects.create(seed=1)
    trained.train("--specialty", "cardiology")
    versions.promote(ModelVersion.objects.first(), Promotion.Reason.BY_HAND)
    assert ((risks(trained) != before) == (schedule["specialty"] == "Cardiology")).all()
    with pytest.raises(CommandError, match="There is no specialty “Eye”"):
        trained.train("--specialty", "Eye")


def test_a_version_for_one_specialty_is_listed_with_what_was_trained(trained, signed_in):
    ModelVersion.objects.update(method="study")
    trained.train("--specialty", "cardiology")
    auc = ModelVersion.objects.first().specialties.get(specialty="Cardiology").auc
    page = signed_in("analyst").get("/admin/models_registry/modelversion/").text
    assert "Only Cardiology retrained: Default" in page
    assert f"{auc:.3f} (Cardiology)" in page


def test_a_failed_candidate_or_specialty_does_not_fail_the_run(noshow, monkeypatch):
    def fit_part(target, part, *arguments, real=pipeline.fit_part):
        return 1 / 0 if part.name == "Dermatology" else real(target, part, *arguments)

    monkeypatch.setattr(pipeline, "fit_part", fit_part)
    monkeypatch.setitem(algorithms.BUILDERS, "rusboost", lambda: int("a ValueError"))
    noshow.load(cast.history())
    assert "No model of its own could be fitted for Dermatology" in noshow.train()
    version = versions.live_version()
    assert [row.specialty for row in version.specialties.all()] == ["", "Cardiology"]
    assert [one["fate"] for one in version.report["candidates"]["Cardiology"] if one["algorithm"] == "rusboost"] == [
        "failed"
    ]


def test_a_saved_model_holds_no_id_name_or_phone(noshow):
    history = cast.history().assign(patient_id=lambda rows: "PAT" + rows["patient_id"])
    noshow.load(history.assign(Ref=history["appointment_id"]), "--map", "Ref=predictor")
    noshow.train()
    saved = str(versions.live_version().report).encode()
    for fit in StoredFit.objects.all():
        archive = zipfile.ZipFile(BytesIO(fit.data))
        saved += b"".join(archive.read(name) for name in archive.namelist())
    assert b"southgate" in saved
    for column in ("patient_id", "appointment_id", "name", "phone"):
        assert not [
            value for value in history[column].dropna().unique()[:50] if value.lower().encode() in saved.lower()
        ]


@pytest.mark.parametrize("damage", [{"data": b"garbage"}, {"check_values": [9, 9, 9, 9]}], ids=["bytes", "library"])
def test_a_model_that_will_not_load_gives_way_to_the_last_good_one_and_is_retrained(trained, damage):
    trained.load(cast.schedule())
    trained.train()
    StoredFit.objects.filter(pk=versions.live_version().specialties.get(specialty="").fits["booster"]).update(**damage)
    stored_models._load.cache_clear()
    assert "an earlier one is in use: Version 1" in trained("call_list", "-o", trained.folder / "list.csv")
    assert set(pd.read_csv(trained.folder / "list.csv")["model_version"]) == {1}
    trained.work()
    assert (versions.live_version().number, versions.fallback_in_use()) == (3, None)


def test_an_analyst_retrains_watches_and_cancels_from_the_admin(noshow, signed_in):
    noshow.load(cast.history())
    noshow.work()
    analyst = signed_in("analyst")
    assert "Waiting for a worker" in analyst.post(f"{RUNS}retrain/", follow=True).text
    assert "already going" in analyst.post(f"{RUNS}retrain/", follow=True).text
    for _ in range(2):
        runner.run(Job.objects.filter(state="queued").earliest("pk").pk)
    assert "Fitting models: 1 of 3 done" in analyst.get(RUNS).text
    assert runs.progress_of(runs.running()).remaining > timedelta(0)
    analyst.post(f"{RUNS}{runs.running().pk}/cancel/")
    noshow.work()
    assert (TrainingRun.objects.get().state, ModelVersion.objects.count(), Scratch.objects.count()) == (
        "cancelled",
        0,
        0,
    )


def test_rollback_and_promotion_take_one_click_and_are_recorded(trained, signed_in):
    trained.train()
    analyst = signed_in("analyst")
    for version in ModelVersion.objects.order_by("number"):
        analyst.post(f"/admin/models_registry/modelversion/{version.pk}/make-live/")
        assert versions.live_version() == version
    recorded = Promotion.objects.order_by("pk").values_list("version__number", "reason", "author__username")
    assert list(recorded) == [
        (1, "first", None),
        (2, "passed", None),
        (1, "rollback", "analyst"),
        (2, "by_hand", "analyst"),
    ]


def test_grids_and_weights_edited_in_the_admin_are_checked_and_used(trained, signed_in):
    analyst, page = signed_in("analyst"), "/admin/training/trainingsettings/1/change/"
    form = model_to_dict(TrainingSettings()) | {"error_ratio": 0.5}
    assert "depth" in analyst.post(page, form | {"grids": '{"logistic": {"depth": [1]}}'}).context["errors"].as_text()
    analyst.post(page, form | {"grids": '{"logistic": {"C": [0.03]}}'})
    trained.train("--method", "study")
    study, default = ModelVersion.objects.all()
    assert [one["parameters"] for one in study.report["candidates"]["Cardiology"]] == [{"C": 0.03}]
    assert study.report["overall"]["model"]["p_c"] > 2 * default.report["overall"]["model"]["p_c"]


def test_the_site_retrains_by_itself_at_night_once_a_week_if_the_records_changed(trained, clock):
    def runs_after(**wait):
        clock.shift(timedelta(**wait))
        runs.start_if_due(None)
        return TrainingRun.objects.count()

    assert runs_after(days=7, hours=17) == 1  # two in the morning, but nothing is new
    trained.load(cast.schedule())
    assert runs_after(hours=10) == 1
    assert runs_after(hours=14) == 2
    assert runs_after(days=1) == 2


def test_the_report_says_what_calling_reaches_and_shows_audit_groups(noshow, signed_in):
    history = cast.history()
    noshow.load(
        history.assign(Ethnicity=np.where(history["status"] == "no_show", "One", "Other")),
        "--map",
        "Ethnicity=audit_group",
    )
    noshow.train()
    page, model = signed_in("manager").get("/model/").text, versions.live_version().report["overall"]["model"]
    assert f"Calling {model['p_c']:.0%} of appointments reaches {model['p_r']:.0%} of no-shows." in page
    assert "Ethnicity" in page
    assert model["auc"] < 0.8  # the group gives the outcome away, so it cannot have been used

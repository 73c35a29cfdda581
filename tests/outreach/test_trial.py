import random
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from hospital.models import Site
from models_registry import versions
from models_registry.models import ModelVersion, Promotion
from noshow_site.demo.simulator import SimulatedHospital
from outreach.models import Assignment, Listing
from scheduling.models import Appointment, Contact, Restriction
from tests import cast


@pytest.fixture
def manager(signed_in, monkeypatch):
    monkeypatch.setattr("secrets.choice", random.Random(0).choice)
    return signed_in("manager")


def arms():
    return dict(Assignment.objects.values_list("patient__code", "is_control"))


def test_without_a_trial_no_effect_is_claimed_and_its_length_is_given(schedule, manager):
    page = manager.get("/trial/").text
    assert "Nobody knows yet" in page
    assert "To detect a fall of 10 points it needs" in page
    assert not Assignment.objects.exists()


def test_agents_never_see_controls(trained, schedule, listed, manager, desk):
    manager.post("/trial/switch/", {"start": ""})
    trained.work()
    controls = {patient for patient, is_control in arms().items() if is_control}
    assert set(arms()) == set(listed)
    assert 0 < len(controls) < len(listed)
    agent = desk()
    seen = (
        agent.client.get("/lists/?all=1").text
        + agent.client.get("/lists/list.csv?all=1").text
        + trained.table("call_list", "--all").to_csv()
    )
    for patient in controls:
        agent.post("/calls/search/", text=patient)
        assert patient not in seen
        assert agent.context["patients"] == []
    assert set(agent.everyone()) == set(listed) - controls
    agent.post("/calls/stop-by-id/", code=patient, reason="deceased")
    assert Restriction.objects.get().patient.code == patient


def test_a_later_days_list_hides_its_controls_and_all_of_a_patients_appointments_count(trained, manager):
    manager.post("/trial/switch/", {"start": ""})
    rows = cast.schedule(cast.TODAY + timedelta(7))
    safer = rows.assign(
        appointment_id=rows["appointment_id"] + "b", time="12:00", booked_at="2026-10-26", visit_type="Follow-up"
    )
    trained.load(pd.concat([rows, safer]))
    seen = set(trained.table("call_list", "--date", "2026-10-28", "--all")["patient_id"])
    assert set(rows["patient_id"]) - seen == {patient for patient, is_control in arms().items() if is_control} != set()
    enrolled = Listing.objects.exclude(assignment=None)
    assert enrolled.filter(selected=True).count() < enrolled.count() == 2 * len(arms())


def test_an_undone_upload_leaves_the_trial_in_both_arms_alike(trained, manager, upload, desk):
    manager.post("/trial/switch/", {"start": ""})
    upload(cast.schedule())
    before = arms()
    assert desk().everyone()
    trained("undo_import")
    assert (manager.get("/trial/").context["results"].enrolled, arms()) == (0, before)


def test_an_arm_lasts_the_whole_trial_and_covers_a_relative_who_is_listed_later(trained, upload, manager, clock):
    manager.post("/trial/switch/", {"start": ""})
    manager.post(
        "/lists/settings/",
        {**manager.get("/lists/settings/").context["form"].initial, "length": "cost", "call_cost": 0, "save": ""},
    )
    upload(today := cast.schedule())
    first = arms()
    clock.shift(timedelta(1))
    again = today.assign(appointment_id=today["appointment_id"] + "b", date="2026-10-23")
    upload(
        pd.concat(
            [again, again.assign(appointment_id=again["appointment_id"] + "r", patient_id=again["patient_id"] + "r")]
        )
    )
    assert arms() == first | {f"{patient}r": is_control for patient, is_control in first.items()}
    assert Assignment.objects.values("household").distinct().count() == len(first)


def test_a_simulated_trial_recovers_a_planted_ten_points_by_intention_to_treat(trained, upload, manager, clock):
    manager.post("/trial/switch/", {"start": ""})
    manager.post(
        "/lists/settings/",
        {**manager.get("/lists/settings/").context["form"].initial, "length": "cost", "call_cost": 0, "save": ""},
    )
    rows = pd.DataFrame(
        {"patient_id": [f"t{number}" for number in range(3_000)], "date": str(cast.TOMORROW), "specialty": "Cardiology"}
    )
    upload(rows)
    rng, is_control = np.random.default_rng(0), rows["patient_id"].map(arms())
    # Half of the call arm is reached, which lowers their rate by twenty points; some of them cancel instead.
    reached = ~is_control & (rng.random(len(rows)) < 0.5)
    missed = rng.random(len(rows)) < 0.35 - 0.2 * reached
    status = np.select([missed, reached & (rng.random(len(rows)) < 0.3)], ["no_show", "cancelled"], "attended")
    upload(rows.assign(status=np.where(status == "cancelled", status, "booked")))
    assert "Too few outcomes" in manager.get("/trial/").text
    upload(rows.assign(status=status))

    page = manager.get("/trial/")
    [results] = page.context["results"].arms
    assert results.overall.points == pytest.approx(missed[is_control].mean() - missed[~is_control].mean())
    assert 0.03 < results.overall.low < 0.10 < results.overall.high
    assert results.hospital_wide[0] == pytest.approx(results.overall.points)
    assert results.by_specialty == [("Cardiology", results.overall)]
    assert "Calling works here" in page.text

    upload(rows.assign(status=np.where(missed, "attended", "no_show")))
    worse = manager.get("/trial/").text
    assert (
        f"a rise of {100 * results.overall.points:.1f} points (95% interval {100 * results.overall.low:.1f} to" in worse
    )
    assert "would lower" not in worse


def test_monitoring_shows_each_week_and_raises_an_alert_on_drift(upload, manager):
    upload(rows := cast.schedule(rows=400))
    upload(rows.assign(status=np.where(rows.index % 2, "no_show", "attended")))
    [week] = manager.get("/monitoring/").context["weeks"]
    assert (week.appointments, week.rate) == (len(rows), pytest.approx(0.5, abs=0.01))
    assert week.listed == Listing.objects.filter(selected=True).count() / len(rows)
    assert "far from what the model expected" in manager.get("/today/").text


def test_monitoring_shows_a_quarter_and_on_request_a_year(trained, manager):
    past = Appointment.objects.filter(status="attended")
    Listing.objects.bulk_create(Listing(appointment=one, date=one.date, risk=0.2) for one in past)
    quarter, year = (manager.get(f"/monitoring/{asked}").context["weeks"] for asked in ("", "?year"))
    assert (len(quarter), year[:13], 13 < len(year) <= 52) == (13, quarter, True)


@pytest.mark.slow
def test_retraining_after_months_of_calls_that_work_does_not_lower_those_who_were_called(noshow):
    Site.objects.create(name="Simulated Hospital", country="US", time_zone="UTC")
    hospital, rng = SimulatedHospital(patients=1_200, specialties=2), np.random.default_rng(0)
    noshow.load(hospital.appointments(7_000, cast.TODAY - timedelta(400), cast.TODAY - timedelta(200)))
    noshow.train()
    months = hospital.appointments(7_000, cast.TODAY - timedelta(199), cast.TODAY - timedelta(1))
    noshow.load(months.assign(status=months["status"].mask(months["status"] != "cancelled", "booked")))
    flagged = noshow.table("predict").query("flagged == '1'")["appointment_id"]
    reached = months["appointment_id"].isin(flagged) & (rng.random(len(months)) < 0.8)
    tomorrow = hospital.appointments(1_500, cast.TOMORROW, cast.TOMORROW, cast.TODAY).query("status == 'booked'")
    noshow.load(tomorrow)
    was_called = tomorrow["patient_id"].map(months["patient_id"][reached].value_counts()).to_numpy() >= 2

    def standing():
        noshow.train()
        versions.promote(ModelVersion.objects.first(), Promotion.Reason.BY_HAND)
        scored = noshow.table("predict", "--from", cast.TOMORROW).astype({"risk": float, "flagged": int})
        return scored["risk"].rank(pct=True)[was_called].mean(), scored["flagged"].mean()

    noshow.load(months)
    had_nobody_called, list_length = standing()
    noshow.load(months.assign(status=months["status"].mask(reached & (rng.random(len(months)) < 0.6), "attended")))
    had_calls_been_ignored = standing()[0]
    called = Appointment.objects.filter(code__among=months["appointment_id"][reached].tolist())
    Contact.objects.bulk_create(Contact(appointment=one, date=one.date, reached=True) for one in called)
    with_calls_recorded, list_length_after = standing()

    assert had_calls_been_ignored < had_nobody_called - 0.03
    assert with_calls_recorded > had_nobody_called - 0.01
    assert list_length_after == pytest.approx(list_length, abs=0.05)

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from django.core.management import CommandError

from api.models import Token
from hospital.models import Site
from models_registry import versions
from noshow_site.demo import arrivals
from prediction.calendar import WorkingDays
from prediction.features.appointments import appointment_features
from prediction.methods.studies import late_arrivals
from prediction.metrics import auc
from prediction.targets import late_arrival
from scheduling.history.appointments import records
from scheduling.models import Appointment
from tests import cast
from tests.outreach.conftest import Desk
from tests.targets.conftest import HOSPITAL, days_ago
from training.models import TrainingSettings


def stored():
    return records(Appointment.objects.all())


@pytest.mark.parametrize(
    ("time", "arrived", "status", "late"),
    [
        ("09:00", "09:05", "attended", 0),
        ("09:00", "09:05:30", "attended", 1),
        ("09:00", "2026-03-02 09:06", "attended", 1),
        ("14:00", "2:20 pm", "attended", 1),
        ("23:55", "00:10", "attended", 1),
        ("09:00", "09:30", "no_show", None),
        ("05:00", "00:00", "attended", None),
        ("14:00", "02:20", "attended", None),
        ("09:00", "2026-03-02", "attended", None),
        ("09:00", "2026-03-05 09:30", "attended", None),
        ("", "09:30", "attended", None),
    ],
)
def test_what_counts_as_late(noshow, time, arrived, status, late):
    noshow.load(f"patient_id,date,time,arrived_at,status\n1,2026-03-02,{time},{arrived},{status}\n")
    (found,) = late_arrival().outcome(stored())
    assert np.isnan(found) if late is None else found == late


def test_distance_weather_and_holidays_become_features(noshow):
    Site.objects.create(name="Simulated Hospital", time_zone="UTC", latitude=51.5074, longitude=-0.1278)
    noshow.load("area,lat,lon,deprivation\nParís,48.8566,2.3522,4\n", kind="areas")
    noshow.load(
        "date,time,temperature,conditions\n2026-07-02,09:00,-3,snow\n2026-07-02,15:00,4,fog\n2026-07-06,,20,dry\n",
        kind="weather",
    )
    noshow.load("patient_id,date,time,area\n1,2026-07-02,09:20,PARIS\n1,2026-07-06,14:00,Lyon\n1,2026-07-07,14:00,\n")
    found = appointment_features(stored(), np.ones(3, bool), WorkingDays(holidays=(pd.Timestamp("2026-07-03").date(),)))
    np.testing.assert_allclose(found["distance_km"], [343.6, np.nan, np.nan], atol=0.5)
    np.testing.assert_equal(found[["deprivation", "temperature"]].to_numpy(), [[4, -3], [np.nan, 20], [np.nan] * 2])
    assert found["weather"].tolist()[:2] == ["snow", "normal"]
    assert found[["before_holiday", "after_holiday"]].values.tolist() == [[1, 0], [0, 1], [0, 0]]


def test_the_default_beats_past_lateness_on_later_visits(located):
    rows = HOSPITAL.appointments(12_000, days_ago(500), days_ago(1)).query("status != 'cancelled' and booked_at < date")
    later = rows["date"] >= str(days_ago(70))
    located.load(arrivals.weather(days_ago(500), cast.TODAY, 0), kind="weather")
    located.load(rows.assign(status=rows["status"].mask(later, "booked"), arrived_at=rows["arrived_at"].mask(later)))
    assert "ranks better than past lateness" in located.train("late_arrival")
    came = rows[rows["status"] == "attended"]
    came = came.assign(
        late=pd.to_timedelta(came["arrived_at"] + ":00") - pd.to_timedelta(came["time"] + ":00") > pd.Timedelta("5min")
    )
    scored = came[later[came.index]].merge(located.table("predict", "late_arrival").astype({"risk": float}))
    past_rate = scored["patient_id"].map(came[~later[came.index]].groupby("patient_id")["late"].mean()).fillna(0)
    late = scored["late"].to_numpy()
    assert auc(late, scored["risk"].to_numpy()).value > auc(late, past_rate.to_numpy()).value + 0.02
    assert scored["risk"].mean() == pytest.approx(late.mean(), abs=0.03)


def test_the_studys_four_algorithms_are_searched_and_compared_at_the_sites_grace(noshow, signed_in, monkeypatch):
    few = {
        "random_forest": {"n_estimators": [5]},
        "gradient_boosting": {"n_estimators": [5]},
        "neural_network": {"max_iter": [3]},
    }
    monkeypatch.setattr(
        late_arrivals, "GRIDS", {name: grid | few.get(name, {}) for name, grid in late_arrivals.GRIDS.items()}
    )
    TrainingSettings.objects.create(grace_minutes=0)
    noshow.load(history := cast.history(1_500))
    noshow.train("late_arrival", "--method", "study")
    report = versions.live_version("late_arrival").report
    candidates = report["candidates"][""]
    assert [one["algorithm"] for one in candidates] == [
        "logistic",
        "random_forest",
        "gradient_boosting",
        "neural_network",
    ]
    assert all(
        0 <= p <= 1 for at, one in enumerate(candidates) for other, p in enumerate(one["p_values"]) if at != other
    )
    assert all(sum(one["importance"].values()) == pytest.approx(1) for one in candidates)
    held_out = history.query("status == 'attended' and booked_at < date and date >= @report['held_out_from']")
    assert report["overall"]["rate"] == pytest.approx((held_out["arrived_at"] > held_out["time"]).mean())
    page = signed_in("analyst").get("/model/?target=late_arrival").text
    assert all(text in page for text in ("more than 0 minutes", "DeLong", "Odds ratio", "Relative importance"))


def test_a_site_with_no_arrival_times_is_told_what_to_add(noshow, signed_in):
    noshow.load(cast.history(600).drop(columns="arrived_at"))
    with pytest.raises(CommandError, match="Add a column “arrived_at”"):
        noshow.train("late_arrival")
    manager = signed_in("manager")
    for address in (
        "/arrivals/",
        "/arrivals/sessions/",
        "/arrivals/sessions/1/",
        "/arrivals/best-times/",
        "/model/?target=late_arrival",
    ):
        assert "a column “arrived_at”" in manager.get(address).text
    assert "/arrivals/" not in manager.get("/today/").text


def test_the_three_chances_reach_the_desk_the_card_the_session_and_the_api(trained, signed_in, visit):
    # Given a patient who has missed half of their visits, and was late for the rest
    dates = [days_ago(7 * week + 3) for week in range(1, 17)] + [cast.TOMORROW]
    own = {"status": ["no_show", "attended"] * 8 + ["booked"], "arrived_at": ["", "09:00"] * 8 + [""]}
    trained.train("late_arrival")
    trained.load(cast.schedule())
    trained.load(
        pd.DataFrame(
            {
                "patient_id": "tardy1",
                "date": dates,
                "time": "08:20",
                "specialty": "Cardiology",
                "phone": "+12125550199",
                **own,
            }
        )
    )
    agent = signed_in("agent")

    day = visit(agent, f"/arrivals/?day={cast.TOMORROW}")
    assert "tardy1" in day.text
    assert "Late for 8 of 8 earlier visits" in day.text
    assert len(day.context["arrivals"]) < day.context["booked"] / 2

    answer = agent.get(
        "/api/v1/arrivals", {"date": cast.TOMORROW}, headers={"Authorization": f"Bearer {Token.make(agent.user)}"}
    )
    chances = pd.DataFrame(answer.json()["items"]).set_index("appointment_id")
    np.testing.assert_allclose(chances[["on_time", "late", "no_show"]].sum(axis=1), 1)
    for target, column in (("no_show", "no_show"), ("late_arrival", "risk")):
        risks = trained.table("predict", target).set_index("appointment_id")["risk"].astype(float)
        np.testing.assert_allclose(chances[column], risks[chances.index], rtol=1e-6)

    desk = Desk(agent)
    desk.open("tardy1")
    assert "Stress the arrival time" in desk.page
    desk.open(Appointment.objects.get(code=chances["risk"].idxmin()).patient.code)
    assert "On time" in desk.page
    assert "Stress the arrival time" not in desk.page

    sessions = visit(agent, f"/arrivals/sessions/?day={cast.TOMORROW}").context["page"]
    assert sum(len(one.bookings) for one in sessions) == len(chances)
    largest = max(sessions, key=lambda one: len(one.bookings))
    page = visit(agent, f"/arrivals/sessions/{largest.first.pk}/")
    assert page.context["options"][0].seen == pytest.approx(len(largest.bookings) - largest.expected[2], abs=0.1)
    assert Appointment.objects.get(pk=largest.first.pk).patient.code not in page.text
    smallest = min(sessions, key=lambda one: len(one.bookings))
    assert "none is given" in visit(agent, f"/arrivals/sessions/{smallest.first.pk}/").text

    # The simulated rush hour is the worst time to book
    picture = agent.post("/arrivals/best-times/", {"patient": "tardy1"}).context
    on_time = {
        hour: slot.chances[0] for hour, slot in zip(picture["hours"], dict(picture["weekdays"])["Tuesday"], strict=True)
    }
    assert on_time[8] < on_time[14]
    assert agent.post("/arrivals/best-times/", {"patient": "00tardy1"}).context["patient"] == picture["patient"]
    assert "No patient with appointments" in agent.post("/arrivals/best-times/", {"patient": "nobody"}).text
    newcomer = agent.post("/arrivals/best-times/", {"patient": ""}).context
    assert dict(newcomer["weekdays"])["Tuesday"][newcomer["hours"].index(8)].chances[0] > on_time[8]
    assert "No schedule has arrived" in visit(agent, f"/arrivals/?day={cast.TODAY + timedelta(90)}").text


def test_a_clinic_whose_arrival_times_only_copy_the_appointments_is_not_learnt_from(noshow):
    rows = cast.history(1_500)
    noshow.load(rows.assign(arrived_at=rows["arrived_at"].mask(rows["specialty"] == "Cardiology", rows["time"])))
    assert "In Cardiology the arrival time only copies" in noshow.train("late_arrival")
    assert list(versions.live_version("late_arrival").report["specialties"]) == ["Dermatology"]

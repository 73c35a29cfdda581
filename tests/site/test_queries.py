from datetime import timedelta

import pytest

from benchmarks import past_use
from benchmarks.queries import count_queries
from benchmarks.visits import TARGETS
from hospital.models import User
from noshow_site.demo.simulator import SimulatedHospital
from outreach.models import Call
from tests import cast


@pytest.mark.slow
def test_no_page_makes_more_queries_as_rows_grow(trained, settings):
    settings.MESSAGE_CHANNELS, settings.PUBLIC_URL = ["sms"], "https://hospital.example"
    user, yesterday = User.objects.set_up("administrator", "administrator", None), cast.TODAY - timedelta(1)

    def counts_with_more(hospital, rows, days):
        first = cast.TODAY - timedelta(days)
        trained.load(hospital.admissions(16 * rows, first, cast.TOMORROW, cast.TODAY), kind="admissions")
        trained.load(hospital.emergency_visits(16 * rows, first, yesterday), kind="emergency_visits")
        trained.load(hospital.waiting_list(rows, cast.TODAY), kind="waiting_list")
        booked = hospital.appointments(rows, cast.TOMORROW, cast.TOMORROW).assign(status="booked")
        trained.load(booked.assign(appointment_id=f"{days}-" + booked["appointment_id"]))
        if not Call.objects.exists():
            for target in TARGETS[1:]:
                trained.train(target)
            past_use.add(cast.TODAY, user)
        return count_queries(cast.TOMORROW, user, trained.work)

    few = counts_with_more(cast.HOSPITAL, rows=100, days=1_100)
    many = counts_with_more(SimulatedHospital(patients=1_200, specialties=9), rows=400, days=1_000)
    assert {name: (few[name], count) for name, count in many.items() if count > few[name]} == {}

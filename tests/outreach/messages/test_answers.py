import json
import logging
from datetime import timedelta

import pytest
from django.test import Client

from noshow_site.privacy.retention import delete_what_is_due
from outreach.lists import freshness
from outreach.lists.days import Days
from outreach.models import Call
from scheduling.history import appointments as history
from scheduling.models import Appointment, Patient
from tests import cast
from tests.outreach.messages.conftest import bookings
from tests.site.test_privacy import everything_stored


@pytest.fixture
def reminded(office):
    office.load(bookings())
    office.send()
    return office


def requests(office):
    return [call.outcome for call in office.manager.get("/requests/").context["waiting"]]


def test_opening_a_link_changes_nothing_and_shows_only_the_time(reminded):
    before, visitor = everything_stored(), Client()
    page = visitor.get(reminded.link())
    visitor.head(reminded.link())
    visitor.get(reminded.link(), {"answer": "cancels", "language": "es"})
    assert (everything_stored(), dict(visitor.cookies)) == (before, {})
    assert "Friday 23 October<br>10:30" in page.text
    assert not [word for word in ("Singular", "Cardiology", "p0000", "a0000", "555") if word in page.text]
    assert reminded.link().removeprefix("/m/") not in before


def test_a_link_closes_at_the_appointment_and_then_looks_like_one_that_never_was(reminded, clock, client):
    clock.shift(timedelta(days=2, hours=2))
    assert "I will come" not in reminded.answer("cancels")
    clock.shift(timedelta(hours=14))
    expired, made_up = client.get(reminded.link()), client.get("/m/" + "a" * 22)
    assert (expired.status_code, expired.text, Call.objects.count()) == (404, made_up.text, 0)
    reminded.noshow("configure", "--phone", "+1 303 000 0100")
    in_spanish = client.get(reminded.link(), {"language": "es"}).text
    assert [
        text for text in ("Simulated Hospital", '"tel:+13030000100"', 'lang="es">\n') if text not in in_spanish
    ] == []


@pytest.mark.parametrize("change", [{"status": "cancelled"}, {"time": "12:00"}, {"date": "2026-11-02"}])
def test_a_link_cannot_answer_for_an_appointment_that_has_changed(reminded, change):
    reminded.load(bookings(**change))
    assert "has been changed or cancelled" in reminded.answer("cancels")
    assert requests(reminded) == []


def test_a_link_follows_a_booking_made_again_under_a_new_id(reminded):
    reminded.load(bookings(2, patient_id="p0000", phone="+13035550000", status=["cancelled", "booked"]))
    reminded.answer("confirmed")
    assert (reminded.send(), Call.objects.get().appointment.code) == ([], "a0001")


def test_a_death_ends_the_link(reminded, client):
    reminded.load("patient_id\np0000\n", kind="deaths")
    assert client.get(reminded.link()).status_code == 404


def test_a_patient_can_change_their_answer_until_the_clinic_has_acted(reminded):
    for answer, waiting in (("move", ["move"]), ("move", ["move"]), ("confirmed", []), ("cancels", ["cancels"])):
        reminded.answer(answer)
        assert requests(reminded) == waiting
    reminded.manager.post(f"/requests/{Call.objects.get(retracted=False).pk}/")
    assert "You have cancelled" in reminded.answer("confirmed")
    assert (Call.objects.count(), Appointment.objects.get().status) == (3, "booked")


def test_an_agent_corrects_a_cancellation_that_the_patient_did_not_mean(reminded, desk, client):
    reminded.answer("cancels")
    desk().post(f"/calls/{Call.objects.get().token}/correct/", outcome="confirmed")
    assert (requests(reminded), "expecting you" in client.get(reminded.link()).text) == ([], True)


def test_the_language_of_an_answer_is_that_of_the_next_message(reminded, client):
    client.post(f"{reminded.link()}?language=es", {"answer": "confirmed"})
    reminded.load(bookings(appointment_id="next", date="2026-10-26"))
    reminded.send()
    assert "cita el 26 de octubre" in reminded.twilio.accepted[-1]["Body"]


def test_an_opt_out_stops_messages_but_not_calls_and_only_a_manager_lifts_it(reminded, desk):
    assert "no more messages" in reminded.answer("no_messages")
    reminded.load(bookings(appointment_id="next", date="2026-10-26", phone="+13035550777"))
    patient = Patient.objects.get()
    desk().post("/calls/messages/", patient=patient.pk)
    assert (reminded.send(), patient.restrictions.count()) == ([], 0)
    reminded.manager.post("/calls/messages/", {"patient": patient.pk, "initial-opted_out": "True"})
    assert reminded.send() == ["+13035550777"]


def test_those_who_answer_leave_the_call_list_and_the_silent_stay(trained, office, schedule, listed, desk, states):
    sent, phones = office.send(), schedule.set_index("patient_id")["phone"]
    assert trained.table("call_list")["patient_id"].nunique() == len(listed)
    for patient, answer in zip(listed, ("confirmed", "cancels", "move"), strict=False):
        office.answer(answer, sent.index(phones[patient]))
    assert freshness.ask_for(Days.now(), Days.now().open) is None
    assert states() == dict.fromkeys(listed[3:], "due")
    assert states("/lists/?all=1")[listed[0]] == "answered"
    agent = desk()
    assert set(agent.everyone()) == set(listed[3:])
    agent.open(listed[0])
    assert "<b>SMS</b> · Sent" in agent.page
    assert "<b>Confirmed</b> · the patient, by link" in agent.page


def test_a_confirmation_frees_a_call_for_somebody_else_on_the_calling_day(trained, office, clock):
    form = office.manager.get("/lists/settings/").context["form"].initial
    office.manager.post("/lists/settings/", form | {"length": "capacity", "calls_per_day": 5, "save": ""})
    office.load(cast.schedule(day := cast.TODAY + timedelta(2), rows=20))
    first, sent = trained.table("call_list", "--date", day)["phone"].tolist(), office.send()
    office.answer("confirmed", sent.index(first[0]))
    clock.shift(timedelta(1))
    later = trained.table("call_list")["phone"].tolist()
    assert (len(later), set(first) - set(later)) == (5, {first[0]})


def test_a_message_that_went_counts_as_contact_for_training_and_monitoring(trained, office, upload):
    upload(rows := bookings(3, date=str(cast.TOMORROW), phone=["+13035550100", "+13035550101", None]))
    office.send()
    office.report("undelivered", ErrorCode="30003")
    upload(rows.assign(status="attended"))
    assert history.records(Appointment.objects.filter(date=cast.TOMORROW))["reached"].tolist() == [True, False, False]
    assert office.manager.get("/monitoring/").context["weeks"][0].reached == 1


def test_export_and_erasure_cover_messages_and_the_opt_out_outlasts_erasure(reminded, signed_in):
    reminded.answer("confirmed")
    reminded.answer("no_messages")
    administrator = signed_in("administrator")
    held = json.loads(administrator.post("/patients/", {"code": "p0000"}).content)
    assert (held["messages"][0]["address"], held["message_preferences"][0]["opted_out"]) == ("+13035550000", True)
    administrator.post("/patients/", {"code": "p0000", "erase": ""})
    assert not [trace for trace in ("p0000", "Singular", "3035550000") if trace in everything_stored()]
    reminded.load(bookings())
    assert (reminded.send(), reminded.obstacles()) == ([], {"opted_out": 1})


def test_the_address_of_a_message_goes_with_the_other_contact_details(reminded, clock):
    clock.shift(timedelta(183))
    delete_what_is_due(None)
    assert "3035550000" not in everything_stored()


def test_the_log_of_a_fault_leaves_out_the_link(reminded, monkeypatch, caplog):
    monkeypatch.setattr("outreach.messages.answers.Link.find", None)
    Client(raise_request_exception=False).get(reminded.link())
    [record], console = caplog.records, logging.getLogger().handlers[0]
    assert console.filter(record)
    assert console.format(record).splitlines()[0].endswith("Internal Server Error: /m/…")

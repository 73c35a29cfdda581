"""Freed slots whose records change afterwards."""

import pytest
from django.urls import reverse

from noshow_site.privacy.patients import erase
from outreach.models import Call
from scheduling.models import Appointment, Patient, Upload
from tests import cast
from tests.outreach.messages.conftest import bookings
from tests.outreach.messages.test_slots import waiting

TOMORROW, PHONE, NEW = str(cast.TOMORROW), "+13035550000", "+13035550777"


def waiting_outcomes(office):
    return [call.outcome for call in office.manager.get("/requests/").context["waiting"]]


def cancel_and_handle(office):
    office.load(bookings())
    office.send()
    office.answer("cancels")
    office.manager.post(f"/requests/{Call.objects.get().pk}/")


def slots(office):
    found = office.manager.get("/requests/").context["slots"]
    return [(str(one.appointment.time), [entry.patient.code for entry, _ in one.suggested]) for one in found]


def offer(office, answer):
    slot = office.manager.get("/requests/").context["slots"][0]
    office.manager.post(f"/requests/{slot.cancellation.pk}/offer/{slot.suggested[0][0].pk}/", {"answer": answer})


def test_a_repeated_row_frees_one_slot(office):
    office.load(bookings(2, patient_id="p0000", phone=PHONE))
    office.send()
    office.answer("cancels")
    office.load(waiting("first second"), kind="waiting_list")
    offer(office, "taken")
    assert [one for one in slots(office) if one[1]] == []


def test_cancelled_by_phone_then_moved_within_the_day(office, desk):
    office.load(bookings())
    agent = desk()
    agent.open("p0000")
    agent.record("cancels")
    office.load(waiting("first"), kind="waiting_list")
    office.load(bookings(time="15:00"))
    assert ("15:00:00", ["first"]) not in slots(office)


@pytest.mark.parametrize("who", ["p0000", "p0001"])
def test_a_slot_that_the_hospital_has_filled(office, who):
    office.load(bookings(provider="Dr A"))
    office.send()
    office.answer("cancels")
    office.load(waiting("first"), kind="waiting_list")
    office.load(bookings(2, patient_id=["p0000", who], provider="Dr A", status=["cancelled", "booked"]))
    assert [one for one in slots(office) if one[1]] == []


def test_a_taken_slot_whose_patient_is_coming_after_all_is_shown(office):
    office.load(bookings())
    office.send()
    office.answer("cancels")
    office.load(waiting("first"), kind="waiting_list")
    offer(office, "taken")
    assert "Slots given twice" not in office.manager.get("/requests/").text
    office.manager.post(f"/calls/{Call.objects.get().token}/correct/", {"outcome": "confirmed"})
    assert "Slots given twice" in office.manager.get("/requests/").text
    assert office.manager.get("/today/").context["open_requests"] == 1
    office.manager.post(f"/calls/{Call.objects.get(retracted=False).token}/correct/", {"outcome": "move"})
    assert "Slots given twice" not in office.manager.get("/requests/").text


@pytest.mark.parametrize("is_correction", [False, True])
def test_coming_after_a_handled_cancellation_is_a_request_until_it_is_booked_again(office, desk, is_correction):
    cancel_and_handle(office)
    agent = desk()
    agent.open("p0000")
    assert "They have asked to cancel or move" in agent.page
    if is_correction:
        office.manager.post(f"/calls/{Call.objects.get().token}/correct/", {"outcome": "confirmed"})
    else:
        agent.record("confirmed")
    assert (waiting_outcomes(office), office.manager.get("/today/").context["open_requests"]) == (["confirmed"], 1)

    page = office.manager.post(f"/requests/{Call.objects.latest('pk').pk}/", follow=True)
    assert (waiting_outcomes(office), "book it again" in page.text) == ([], True)
    agent.open("p0000")
    agent.record("confirmed")
    assert waiting_outcomes(office) == []


def test_confirming_a_time_that_was_booked_instead_is_no_request(office, desk):
    cancel_and_handle(office)
    office.load(bookings(time="15:00"))
    agent = desk()
    agent.open("p0000")
    assert "They have asked to cancel or move" not in agent.page
    agent.record("confirmed")
    assert waiting_outcomes(office) == []


def test_a_slot_is_not_booked_again_until_it_is_taken_back_from_whoever_was_given_it(office, desk):
    cancel_and_handle(office)
    office.load(waiting("first"), kind="waiting_list")
    offer(office, "taken")
    agent = desk()
    agent.open("p0000")
    agent.record("confirmed")
    erase(Patient.objects.get(code="first"), None)  # which leaves no waiting list
    [twice] = office.manager.get("/requests/").context["given_twice"]
    assert (waiting_outcomes(office), office.manager.get("/today/").context["open_requests"]) == ([], 1)
    office.manager.post(reverse("take-back-offer", args=[twice.pk]))
    assert waiting_outcomes(office) == ["confirmed"]


def test_the_card_warns_of_a_cancellation_after_an_unanswered_call(office, desk):
    cancel_and_handle(office)
    agent = desk()
    agent.open("p0000")
    agent.record("no_answer")
    agent.open("p0000")
    assert "They have asked to cancel or move" in agent.page


def test_an_upload_asks_again_about_what_an_undone_one_had_brought_back(office):
    office.load(bookings(3))
    office.load(bookings(1))
    report = Upload.objects.latest("pk").get_absolute_url()
    office.load(bookings(2).tail(1).assign(specialty="Other"))
    office.manager.post(f"{report}act/", {"keep": ""})
    office.noshow("undo_import")
    assert [one.patient.code for one in office.manager.get(report).context["missing"]] == ["p0001"]
    office.manager.post(f"{report}act/", {"keep": ""})
    assert len(office.send()) == 3


def test_an_upload_leaves_alone_what_a_later_one_asks_about(office):
    office.load(bookings(2))
    office.load(bookings(1))
    report = Upload.objects.latest("pk").get_absolute_url()
    office.load(bookings(2, provider="B"))
    office.load(bookings(1, provider="B"))
    office.manager.post(f"{report}act/", {"withdraw": ""})
    assert not Appointment.objects.exclude(status="booked").exists()
    assert "No, keep them" in office.manager.get(Upload.objects.latest("pk").get_absolute_url()).text


@pytest.mark.parametrize(("answer", "reminded"), [("keep", ["+13035550001"]), ("withdraw", [])])
def test_a_missing_appointment_gets_its_message_once_it_is_kept_even_after_other_uploads(office, answer, reminded):
    office.load(bookings(2))
    office.load(bookings(1))
    report = Upload.objects.latest("pk").get_absolute_url()
    office.load(waiting("first"), kind="waiting_list")
    assert (office.send(), "No, keep them" in office.manager.get(report).text) == ([PHONE], True)
    office.manager.post(f"{report}act/", {answer: ""})
    assert (office.send(), "No, keep them" in office.manager.get(report).text) == (reminded, False)


def test_an_undone_waiting_list_suggests_nobody(office):
    office.load(bookings(2, time=["10:30", "11:00"]))
    office.send()
    office.answer("cancels", 0), office.answer("cancels", 1)
    office.load(waiting("first second"), kind="waiting_list")
    offer(office, "no_answer")
    office.noshow("undo_import")
    assert [one for one in slots(office) if one[1]] == []


def test_one_patient_twice_on_the_waiting_list(office):
    office.load(bookings(2, time=["10:30", "11:00"]))
    office.send()
    office.answer("cancels", 0), office.answer("cancels", 1)
    office.load(waiting("first first", listed_on=["2026-03-02", "2026-04-20"]), kind="waiting_list")
    offer(office, "taken")
    assert [one for one in slots(office) if one[1]] == []

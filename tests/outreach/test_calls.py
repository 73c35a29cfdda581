from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection

from outreach.models import Call, Listing
from scheduling.models import Patient
from tests import cast


def test_patients_are_handed_out_by_risk_and_never_to_two_agents(listed, desk):
    first, second = desk("first"), desk("second")
    assert (first.next(), second.next(), first.record("confirmed")) == tuple(listed[:3])
    second.open(listed[2])
    assert "first has this patient's card open" in second.page


def test_a_call_keeps_its_number_note_and_author_and_leaves_attendance_alone(trained, listed, desk, states):
    agent, before = desk(), trained.stored("status")
    agent.next()
    agent.record("cancels", note="<b>Away</b> that week")
    call = Call.objects.get()
    assert (call.number, call.note, call.author.username, call.at.date()) == (
        f"+1212555{listed[0][-4:]}",
        "<b>Away</b> that week",
        "agent",
        cast.TODAY,
    )
    assert (states()[listed[0]], trained.stored("status")) == ("reached", before)
    agent.open(listed[0])
    assert "Away</b> that week" in agent.page
    assert "<b>Away" not in agent.client.get("/calls/").text


def test_a_form_sent_twice_is_one_call_and_does_not_skip_the_next_patient(listed, desk):
    agent = desk()
    agent.next()
    form = agent.form() | {"outcome": "confirmed"}
    assert [agent.post("/calls/record/", **form) for _ in range(2)] == [listed[1]] * 2
    assert Call.objects.count() == 1


def test_an_abandoned_card_returns_and_its_late_outcome_still_counts(listed, desk, clock):
    slow, other = desk("slow"), desk("other")
    slow.next()
    clock.shift(timedelta(minutes=16))
    assert other.next() == listed[0]
    slow.record("confirmed")
    assert Call.objects.get().author.username == "slow"


def test_unanswered_calls_come_back_later_up_to_the_limit(listed, desk, clock, states):
    agent = desk()
    for outcome, state in [("no_answer", "waiting"), ("voicemail", "waiting"), ("no_answer", "given_up")]:
        assert agent.next() == listed[0]
        assert agent.record(outcome) == listed[1]
        assert states()[listed[0]] == state
        clock.shift(timedelta(minutes=91))
    assert agent.next() == listed[1]


def test_a_call_back_comes_first_at_its_time_even_for_a_patient_on_no_list(listed, desk, clock):
    agent, lowest = desk(), Listing.objects.earliest("risk").appointment.patient.code
    agent.open(lowest)
    agent.record("call_back", call_back_at="2026-10-23T10:00")
    assert "Choose a time to call back" in agent.page
    assert agent.record("call_back", call_back_at="2026-10-21T15:00") == listed[0]
    clock.shift(timedelta(hours=6, minutes=1))
    assert agent.next() == lowest


def test_after_a_wrong_number_the_other_is_tried_and_a_fix_outlasts_the_next_upload(
    upload, schedule, listed, desk, states
):
    upload(
        schedule := schedule.assign(
            phone=schedule["phone"].mask(schedule["patient_id"] == listed[0], "3035550101/3035550102")
        )
    )
    agent = desk()
    agent.next()
    assert (agent.record("wrong_number"), agent.number) == (listed[0], "+13035550102")
    agent.record("wrong_number")
    assert states()[listed[0]] == "given_up"
    patient = Patient.objects.get(code=listed[0])
    agent.post("/calls/details/", patient=patient.pk, name=patient.name, phone="12")
    assert "not a valid phone number" in agent.page
    agent.post("/calls/details/", patient=patient.pk, name=patient.name, phone="(303) 555-0103")
    upload(schedule.assign(phone=schedule["phone"].str.replace("0102", "0109")))
    assert (agent.next(), agent.number) == (listed[0], "+13035550103")


def test_a_patient_with_no_usable_phone_is_shown_and_handed_out_last(upload, trained, schedule, listed, desk):
    Patient.objects.filter(code=listed[0]).update(phone=None)
    upload(schedule.assign(phone=schedule["phone"].mask(schedule["patient_id"] == listed[0], "555")))
    assert trained.table("call_list").set_index("patient_id")["state"][listed[0]] == "no_usable_phone"
    assert desk().everyone() == [*listed[1:], listed[0]]


def test_siblings_share_one_card_and_a_cancellation_asks_which_of_them(upload, schedule, listed, desk, states):
    upload(schedule.assign(phone=schedule["phone"].mask(schedule["patient_id"].isin(listed[:2]), "3035550101")))
    agent = desk("first")
    assert (agent.next(), desk("second").next()) == (listed[0], listed[2])
    assert [member.patient.code for member in agent.client.get("/calls/").context["card"].members] == listed[:2]
    agent.record("cancels")
    assert "Several appointments are ticked" in agent.page
    assert agent.record("cancels", about=agent.form()["about"][:1]) == listed[1]
    agent.record("confirmed")
    assert dict(Call.objects.values_list("appointment__patient__code", "outcome")) == {
        listed[0]: "cancels",
        listed[1]: "confirmed",
    }


def with_phones(schedule, phones):
    return schedule.assign(phone=schedule["patient_id"].map(phones).fillna(schedule["phone"]))


def test_a_relative_who_is_still_due_gets_a_card_of_their_own_with_their_own_numbers(upload, schedule, listed, desk):
    upload(
        with_phones(schedule, dict(zip(listed, ["3035550101", "3035550101/3035550102", "3035550102"], strict=False)))
    )
    agent = desk()
    agent.next()
    assert (agent.record("wrong_number"), agent.number) == (listed[1], "+13035550102")
    assert agent.record("confirmed") == listed[3]


def test_a_new_number_in_a_file_brings_back_a_patient_who_had_none_that_worked(upload, schedule, listed, desk, states):
    agent = desk()
    agent.next()
    agent.record("wrong_number")
    agent.open(listed[0])
    assert "No number to ring" in agent.page
    agent.record("no_number")
    upload(with_phones(schedule, {listed[0]: "3035550109"}))
    assert states()[listed[0]] == "due"


def test_correcting_a_call_to_a_cancellation_asks_which_sibling(upload, schedule, listed, desk):
    upload(with_phones(schedule, dict.fromkeys(listed[:2], "3035550101")))
    agent = desk()
    agent.next()
    agent.record("confirmed")
    first, second = Call.objects.order_by("pk")
    agent.post(f"/calls/{first.token}/correct/", outcome="cancels", call=[first.pk, second.pk])
    assert "Several appointments are ticked" in agent.page
    agent.post(f"/calls/{first.token}/correct/", outcome="cancels", call=[second.pk])
    standing = Call.objects.filter(retracted=False).order_by("pk").values_list("appointment", "outcome", "at")
    assert list(standing) == [
        (first.appointment_id, "confirmed", first.at),
        (second.appointment_id, "cancels", second.at),
    ]


def test_an_opt_out_lasts_and_a_slip_can_be_corrected(upload, listed, schedule, desk, states):
    agent = desk()
    agent.next()
    agent.record("do_not_call")
    upload(schedule.assign(appointment_id=schedule["appointment_id"] + "b", time="17:00"))
    assert states()[listed[0]] == "opted_out"
    assert desk("other").client.post(f"/calls/{Call.objects.get().token}/correct/").status_code == 404
    agent.post(f"/calls/{Call.objects.get().token}/correct/", outcome="voicemail")
    assert list(Call.objects.order_by("pk").values_list("outcome", "retracted")) == [
        ("do_not_call", True),
        ("voicemail", False),
    ]
    assert states()[listed[0]] in ("waiting", "due")


def test_an_upload_that_moves_the_appointment_mid_call_takes_neither_card_nor_call(
    trained, upload, schedule, listed, desk, states
):
    agent = desk()
    agent.next()
    upload(schedule.assign(date=schedule["date"].mask(schedule["patient_id"] == listed[0], "2026-10-29")))
    trained.train()
    assert agent.client.get("/calls/").context["card"].main.patient.code == listed[0]
    agent.record("confirmed")
    trained("call_list", "--date", "2026-10-29", "-o", trained.folder / "later.csv")
    trained.work()
    assert states()[listed[0]] == "gone"
    assert states("/lists/2026-10-29/?all=1")[listed[0]] in ("due", "below_cut")


@pytest.mark.parametrize("text", ["nunez ines", "INÉS", "(303) 555-0177", "5550177", "12.345.678-5"])
def test_a_patient_who_rings_back_is_found_by_name_id_or_phone(upload, desk, text):
    upload(
        'patient_id,date,name,phone\n12345678-5,2026-11-10,"Núñez Ejemplo, Inés",3035550177\n'
        "9,2026-11-10,Other Sample,3035550100\n"
    )
    agent = desk()
    agent.post("/calls/search/", text=text)
    assert [patient.code for patient in agent.context["patients"]] == ["12345678-5"]
    assert "+1 303-555-0177" in agent.page


def test_cancellations_and_moves_wait_for_the_clinic_until_they_are_handled(listed, desk, signed_in):
    agent, manager = desk(), signed_in("manager")
    agent.next()
    for outcome in ("move", "confirmed", "cancels"):
        agent.record(outcome)
    waiting = manager.get("/requests/").context["waiting"]
    assert [call.outcome for call in waiting] == ["move", "cancels"]
    page = manager.post(f"/requests/{waiting[0].pk}/", follow=True).context
    assert ([call.outcome for call in page["waiting"]], page["handled"][0].handled_by) == (["cancels"], manager.user)


@pytest.mark.slow
def test_twenty_agents_at_once_get_no_patient_twice_and_lose_no_outcome(committing_db, trained, upload, desk):
    upload(cast.schedule(rows=900))
    listed = trained.table("call_list")["patient_id"].tolist()

    def shift(agent):
        try:
            return agent.everyone()
        finally:
            connection.close()

    with ThreadPoolExecutor(20) as pool:
        called = [
            patient for own in pool.map(shift, [desk(f"agent{number}") for number in range(20)]) for patient in own
        ]
    assert len(listed) > 50
    assert sorted(called) == sorted(Call.objects.values_list("appointment__patient__code", flat=True)) == sorted(listed)
    assert Call.objects.values("author").distinct().count() > 10

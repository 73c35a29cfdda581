"""Appointments that count in a trial, before and after the day on which their patient was listed."""

from hospital.models import Specialty
from outreach.models import Listing, Message, SpecialtyRule
from tests import cast
from tests.outreach.messages.conftest import bookings
from tests.outreach.messages.test_trial_arms import phones_in_arms

TOMORROW, PHONE, NEW = str(cast.TOMORROW), "+13035550000", "+13035550777"


def start(office, *arms):
    office.manager.post("/trial/switch/", {"start": "", "treatment": arms})


def test_controls_get_no_message_for_counted_appointments_after_the_end(all_listed, clock):
    office = all_listed
    start(office, "messages")
    office.load(bookings(12))
    office.send()
    office.manager.post("/trial/switch/", {})
    controls = phones_in_arms("control")
    assert Listing.objects.filter(assignment__is_control=True).count() == len(controls) > 0
    assert set(office.send()) & controls == set()


def test_pausing_messages_is_flagged_while_an_arm_needs_them(office):
    def warned():
        return ["none is being sent" in office.manager.get(page).text for page in ("/today/", "/trial/")]

    start(office, "calls", "both")
    assert warned() == [False, False]
    office.manager.post("/messages/switch/", {"pause": ""})
    assert warned() == [True, True]


def test_an_earlier_appointment_counts_in_every_arm_or_none(all_listed):
    office = all_listed
    early = bookings(12, date=TOMORROW, specialty="Urology")
    late = bookings(12, appointment_id=[f"b{n}" for n in range(12)])
    office.load(early)
    SpecialtyRule.objects.create(specialty=Specialty.named("Urology"), slot_cost=0)  # tomorrow's are below the cut
    office.load(late)
    start(office, "messages")
    office.send()
    messaged = set(Message.objects.filter(date=TOMORROW).values_list("address", flat=True))
    assert messaged == phones_in_arms("messages")
    office.load(early.assign(status=["cancelled" if one in messaged else "booked" for one in early["phone"]]))
    office.send()
    counted = Listing.objects.filter(date=TOMORROW, assignment__isnull=False)
    assert (
        counted.filter(assignment__is_control=True).count(),
        counted.filter(assignment__is_control=False).count(),
    ) == (
        len(phones_in_arms("control")),
        len(messaged),
    )

"""A prediction's reasons in plain words, in the reader's language."""

from collections.abc import Callable
from typing import Any

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from scheduling.models import Appointment

MOST_SHOWN = 3
Reason = dict[str, Any]


def in_words(reasons: list[Reason], appointment: Appointment) -> list[str]:
    """Each states a fact about this appointment. A reason with no such fact behind it is passed over."""
    sentences = (PHRASES.get(reason["topic"], _own_predictor)(reason, appointment) for reason in reasons)
    return [sentence for sentence in sentences if sentence][:MOST_SHOWN] or [_("No single cause stands out")]


def _history(reason: Reason, appointment: Appointment) -> str | None:
    misses, visits = int(reason["misses"]), int(reason["visits"])
    if misses:
        text = ngettext(
            "Missed %(misses)s of %(visits)s earlier appointment",
            "Missed %(misses)s of %(visits)s earlier appointments",
            visits,
        )
        return text % {"misses": misses, "visits": visits}
    return None if visits else _("No attendance on record yet")


def _cancellations(reason: Reason, appointment: Appointment) -> str | None:
    count = int(reason["cancellations"])
    return ngettext("%s earlier cancellation", "%s earlier cancellations", count) % count if count else None


def _other_bookings(reason: Reason, appointment: Appointment) -> str | None:
    if reason["bookings_same_day"]:
        return _("Has another booking that day")
    return _("Has other bookings") if reason["bookings_pending"] else None


def _lead(reason: Reason, appointment: Appointment) -> str | None:
    days = int(reason["lead_days"] or 0)
    return ngettext("Booked %s day ahead", "Booked %s days ahead", days) % days if days else None


def _own_predictor(reason: Reason, appointment: Appointment) -> str | None:
    value = (appointment.extras or {}).get(reason["topic"])
    return value and f"{reason['topic'].partition(':')[2]}: {value}"


PHRASES: dict[str, Callable[[Reason, Appointment], str | None]] = {
    "history": _history,
    "cancellations": _cancellations,
    "other_bookings": _other_bookings,
    "lead": _lead,
    "last_minute": lambda reason, visit: _("Booked on the day"),
    "booking_hour": lambda reason, visit: (
        _("Booked at about %s:00") % int(reason["booking_hour"]) if reason["booking_hour"] else None
    ),
    "day": lambda reason, visit: _("Day: %s") % date_format(visit.date, "l"),
    "hour": lambda reason, visit: _("Starts at %s") % f"{visit.time:%H:%M}" if visit.time else None,
    "age": lambda reason, visit: None if reason["age"] is None else _("Aged %s") % int(reason["age"]),
    "visit_type": lambda reason, visit: visit.visit_type and _("Visit type: %s") % visit.visit_type,
    "provider": lambda reason, visit: visit.provider and _("Often missed: %s") % visit.provider,
    "area": lambda reason, visit: visit.area and _("Lives in %s") % visit.area,
    "insurance": lambda reason, visit: visit.insurance and _("Insurance: %s") % visit.insurance,
}

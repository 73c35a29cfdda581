"""A prediction's reasons in plain words, in the reader's language. Each states a fact about its record."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from hospital.formats import count, decimal, percent
from models_registry.labels import column_label, label
from models_registry.targets import NO_SHOW
from scheduling.models import Appointment

MOST_SHOWN = 3
Reason = dict[str, Any]


def in_words(reasons: list[Reason], appointment: Appointment | None = None, target: str = NO_SHOW) -> list[str]:
    """A reason with no fact behind it is passed over."""
    sentences = (
        _about_appointment(reason, appointment, target)
        if appointment
        else PHRASES.get(reason["topic"], _quoted)(reason)
        for reason in reasons
    )
    return list(islice(filter(None, sentences), MOST_SHOWN)) or [_("No single cause stands out")]


def _about_appointment(reason: Reason, visit: Appointment, target: str) -> str | None:
    """The appointment has the hospital's own spelling."""
    match topic := reason["topic"]:
        case "day":
            return _("Day: %s") % date_format(visit.date, "l")
        case "hour":
            return _("Starts at %s") % f"{visit.time:%H:%M}" if visit.time else None
        case "visit_type":
            return visit.visit_type and _("Visit type: %s") % visit.visit_type
        case "provider":
            return (
                visit.provider
                and (_("Often missed: %s") if target == NO_SHOW else _("Often late: %s")) % visit.provider
            )
        case "area":
            return visit.area and _("Lives in %s") % visit.area
        case "insurance":
            return visit.insurance and _("Insurance: %s") % visit.insurance
    if value := (visit.extras or {}).get(topic):
        return f"{label(topic)}: {value}"
    return PHRASES[topic](reason) if topic in PHRASES else None


def _quoted(reason: Reason) -> str | None:
    """The topic's first fact, under its name."""
    name, value = next(((name, value) for name, value in reason.items() if name != "topic"), ("", None))
    if not value:
        return None
    return (
        column_label(name, value)
        if isinstance(value, str)
        else f"{label(name)}: {decimal(value, 1 if value % 1 else 0)}"
    )


def _history(reason: Reason) -> str | None:
    misses, visits = int(reason["misses"]), int(reason["visits"])
    if misses:
        text = ngettext(
            "Missed %(misses)s of %(visits)s earlier appointment",
            "Missed %(misses)s of %(visits)s earlier appointments",
            visits,
        )
        return text % {"misses": misses, "visits": visits}
    return None if visits else _("No attendance on record yet")


def _punctuality(reason: Reason) -> str | None:
    late, visits = int(reason["times_late"]), int(reason["arrivals"])
    text = ngettext(
        "Late for %(late)s of %(visits)s earlier visit", "Late for %(late)s of %(visits)s earlier visits", visits
    )
    return text % {"late": late, "visits": visits} if late else None


def _cancellations(reason: Reason) -> str | None:
    times = int(reason["cancellations"])
    return ngettext("%s earlier cancellation", "%s earlier cancellations", times) % times if times else None


def _other_bookings(reason: Reason) -> str | None:
    if reason["bookings_same_day"]:
        return _("Has another booking that day")
    return _("Has other bookings") if reason["bookings_pending"] else None


def _lead(reason: Reason) -> str | None:
    days = int(reason["lead_days"] or 0)
    return ngettext("Booked %s day ahead", "Booked %s days ahead", days) % days if days else None


def _holiday(reason: Reason) -> str | None:
    return (
        label("before_holiday")
        if reason["before_holiday"]
        else label("after_holiday")
        if reason["after_holiday"]
        else None
    )


def _earlier_stays(reason: Reason) -> str | None:
    if not reason["admissions"]:
        return None
    text = ngettext(
        "%(stays)s earlier stay (%(days)s d)",
        "%(stays)s earlier stays (the last, %(days)s d)",
        int(reason["admissions"]),
    )
    return text % {
        "stays": count(reason["admissions"]),
        "days": count(reason["last_stay_days"]),
    }


PHRASES: dict[str, Callable[[Reason], str | None]] = {
    "history": _history,
    "punctuality": _punctuality,
    "cancellations": _cancellations,
    "other_bookings": _other_bookings,
    "lead": _lead,
    "holiday": _holiday,
    "earlier_stays": _earlier_stays,
    "last_minute": lambda reason: _("Booked on the day"),
    "booking_hour": lambda reason: (
        _("Booked at about %s:00") % int(reason["booking_hour"]) if reason["booking_hour"] else None
    ),
    "age": lambda reason: None if reason["age"] is None else _("Aged %s") % int(reason["age"]),
    "distance": lambda reason: reason["distance_km"] and _("Lives %s km away") % count(reason["distance_km"]),
    "weather": lambda reason: None if reason["weather"] == "normal" else _quoted(reason),
    "night_share": lambda reason: reason["night_share"] and _("Visits at night: %s") % percent(reason["night_share"]),
}

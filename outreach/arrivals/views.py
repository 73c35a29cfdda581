from datetime import date
from typing import Any

import numpy as np
from django import forms
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _

from hospital import audit
from hospital.access import StaffRequest, requires
from hospital.models import Site, Specialty, User
from hospital.roles import Action
from models_registry import versions
from models_registry.targets import LATE_ARRIVAL, WORDS
from outreach.arrivals import day as days
from outreach.arrivals.sessions import sessions_of
from outreach.scope import in_specialties_of
from prediction import session as simulation
from scheduling.models import Appointment, Patient
from scheduling.storing.patients import most_like

PAGE_ROWS, LARGEST_SESSION = 300, 200
SMALLEST_SESSION = 3  # advice about fewer would be about one person's slot
USUAL_VARIATION = 25


class DayForm(forms.Form):
    day = forms.DateField(label=_("Day"), required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    specialty = forms.ModelChoiceField(
        Specialty.objects, label=_("Specialty"), required=False, empty_label=_("All specialties")
    )
    all = forms.BooleanField(label=_("Everyone, not only those likely to be late"), required=False)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.fields["specialty"].widget.attrs["aria-label"] = _("Specialty")
        self.fields["specialty"].queryset = in_specialties_of(user, Specialty.objects.all(), "pk")  # type: ignore[attr-defined]


class VariationForm(forms.Form):
    variation = forms.TypedChoiceField(
        label=_("Visits last"),
        choices=[
            (USUAL_VARIATION, _("about as booked, give or take a quarter")),
            (0, _("exactly as booked")),
            (50, _("about as booked, give or take a half")),
        ],
        coerce=int,
    )


class PatientForm(forms.Form):
    patient = forms.CharField(
        label=_("Patient id"), max_length=100, required=False, widget=forms.TextInput({"autocomplete": "off"})
    )
    specialty = forms.ModelChoiceField(
        Specialty.objects, label=_("Specialty"), required=False, empty_label=_("As last time")
    )

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.user = user

    def clean_patient(self) -> Patient | None:
        """None is a new patient."""
        if not (text := self.cleaned_data["patient"]):
            return None
        own = in_specialties_of(self.user, Appointment.objects.filter(patient=OuterRef("pk")), "specialty")
        if patient := most_like(text).filter(Exists(own)).first():
            return patient
        raise forms.ValidationError(_("No patient with appointments has that id. For a new patient, leave it empty."))


@requires(Action.SEE_CONTACTS)
def day_view(request: StaffRequest, by_session: bool = False) -> HttpResponse:
    if missing := days.untrained():
        return _untrained(request, missing)
    booked, form = days.booked(request.user), DayForm(request.user, request.GET)
    form.is_valid()
    today = Site.current().today()
    day: date = (
        form.cleaned_data.get("day")
        or booked.filter(date__gte=today).order_by("date").values_list("date", flat=True).first()
        or today
    )
    specialty = form.cleaned_data.get("specialty")
    shown = days.scored(booked.filter(date=day, **({"specialty": specialty} if specialty else {})))
    context: dict[str, Any] = {
        "form": DayForm(request.user, request.GET.dict() | {"day": day}),
        "day": day,
        "by_session": by_session,
        "job": (job := days.ask_for(day)),
    }
    if not (job and job.is_unfinished):
        risks = np.array(list(shown.values_list("no_show_risk", "late_risk"))).reshape(-1, 2)  # type: ignore[misc]
        context |= {"booked": len(risks), "expected": simulation.three_chances(*risks.T).sum(axis=0).tolist()}
        if by_session:
            context["page"] = Paginator(sessions_of(shown), PAGE_ROWS).get_page(request.GET.get("page"))
        else:
            listed = shown if form.cleaned_data["all"] else shown.filter(Q(flagged=True))
            page = Paginator(listed, PAGE_ROWS).get_page(request.GET.get("page"))
            context |= {"page": page, "arrivals": days.arrivals(list(page))}
            audit.record(request.user, "saw the arrivals", str(day), (one.patient_id for one in page))
    return render(request, "arrivals/day.html", context)


@requires(Action.SEE_CONTACTS)
def session(request: StaffRequest, pk: int) -> HttpResponse:
    """Of the session that this appointment is in."""
    if missing := days.untrained():
        return _untrained(request, missing)
    booked, form = days.booked(request.user), VariationForm(request.GET or None)
    member = get_object_or_404(booked, pk=pk)
    if job := days.ask_for(member.date):
        return render(request, "arrivals/session.html", {"job": job, "member": member})
    clinic = days.scored(booked.filter(date=member.date, specialty=member.specialty))
    found = (one for one in sessions_of(clinic) if pk in [booking.pk for booking in one.bookings])
    if not (chosen := next(found, None)):
        raise Http404
    context: dict[str, Any] = {"member": member, "session": chosen, "form": form}
    context["is_too_small"] = len(chosen.bookings) < SMALLEST_SESSION
    if SMALLEST_SESSION <= len(chosen.bookings) <= LARGEST_SESSION:
        options = simulation.options(
            simulation.Session(
                np.array(chosen.starts, float),
                np.array(chosen.lengths, float),
                chosen.chances,
                versions.require_live(LATE_ARRIVAL).report["late_minutes"],
                variation=(form.cleaned_data["variation"] if form.is_valid() else USUAL_VARIATION) / 100,
            )
        )
        context |= {"options": options, "advice": simulation.advice(options), "weights": simulation.WEIGHTS}
    return render(request, "arrivals/session.html", context)


@requires(Action.SEE_CONTACTS)
def best_times(request: StaffRequest) -> HttpResponse:
    """By POST, so that no id lands in an address or a log."""
    if missing := days.untrained():
        return _untrained(request, missing)
    form = PatientForm(request.user, request.POST or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        from outreach.arrivals.best_times import picture  # loads the machine-learning libraries

        patient = form.cleaned_data["patient"]
        hours, weekdays = picture(patient, form.cleaned_data["specialty"])
        context |= {"patient": patient, "hours": hours, "weekdays": weekdays}
        if patient:
            audit.record(request.user, "saw a patient's best times", patients=[patient.pk])
    return render(request, "arrivals/best_times.html", context)


def _untrained(request: StaffRequest, target: str) -> HttpResponse:
    return render(request, "models_registry/no_model.html", {"target": target, "words": WORDS[target]})

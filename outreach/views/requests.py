from datetime import timedelta
from operator import attrgetter

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from hospital import audit
from hospital.access import StaffRequest, requires
from hospital.models import Site
from hospital.roles import Action
from outreach.calls.requests import cancellations_and_moves, coming_after_all, mark_handled
from outreach.models import Offer
from outreach.scope import in_specialties_of
from outreach.slots import freed, offers
from outreach.slots.suggestions import slots_for
from scheduling.models import WaitingEntry

MOST_REQUESTS, MOST_HANDLED, MOST_SLOTS = 500, 50, 200


@requires(Action.CALL)
def requests(request: StaffRequest) -> HttpResponse:
    related = ("author", "handled_by", "appointment__patient", "appointment__specialty")
    calls = cancellations_and_moves(request.user).select_related(*related)
    changed_minds = list(coming_after_all(request.user).select_related(*related).order_by("date", "pk"))
    waiting = [call for call in changed_minds if not call.handled_at]
    waiting += calls.filter(handled_at=None).order_by("date", "pk")[:MOST_REQUESTS]
    week_ago = timezone.now() - timedelta(days=7)
    handled = [call for call in changed_minds if call.handled_at and call.handled_at > week_ago]
    handled += calls.filter(handled_at__gt=week_ago).order_by("-handled_at")[:MOST_HANDLED]
    handled.sort(key=attrgetter("handled_at"), reverse=True)
    site, slots = Site.current(), []
    if WaitingEntry.objects.exists():
        coming = freed.still_to_come(request.user, site).select_related("appointment__specialty")
        slots = slots_for(list(coming.order_by("date", "appointment__time", "pk")[:MOST_SLOTS]), site)
    twice = list(freed.given_twice(request.user, site).select_related(*related[2:], "entry__patient"))
    seen = [call.appointment.patient_id for call in waiting + handled] + [pk for one in slots for pk in one.patient_ids]
    seen += [one.patient_id for offer in twice for one in (offer.appointment, offer.entry) if one]
    if seen:
        audit.record(request.user, "saw the requests", patients=seen)
    slots.sort(key=lambda slot: slot.is_refilled)
    context = {"waiting": waiting, "handled": handled, "slots": slots, "answers": Offer.Answer.choices}
    return render(request, "outreach/requests.html", context | {"given_twice": twice})


@require_POST
@requires(Action.CALL)
def handle_request(request: StaffRequest, pk: int) -> HttpResponse:
    call = coming_after_all(request.user).filter(pk=pk).first()
    call = call or get_object_or_404(cancellations_and_moves(request.user), pk=pk)
    mark_handled(call, "reopen" not in request.POST, request.user)
    return redirect("requests")


@require_POST
@requires(Action.CALL)
def offer_slot(request: StaffRequest, pk: int, entry: int) -> HttpResponse:
    if (answer := request.POST.get("answer", "")) not in Offer.Answer.values:
        raise Http404
    offers.record(pk, entry, answer, request.user)
    return redirect(f"{reverse('requests')}#slot-{pk}")


@require_POST
@requires(Action.CALL)
def take_back_offer(request: StaffRequest, pk: int) -> HttpResponse:
    offers.take_back(get_object_or_404(in_specialties_of(request.user, Offer.objects.all()), pk=pk), request.user)
    return redirect("requests")

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from hospital.access import StaffRequest, requires
from hospital.charts import Chart, Series
from hospital.errors import UserError
from hospital.formats import percent
from hospital.models import Site, Specialty, User
from hospital.roles import Action
from models_registry import versions
from outreach import monitoring
from outreach.calls.requests import cancellations_and_moves, coming_after_all
from outreach.forms import PolicyForm, RuleForm
from outreach.lists import freshness, overview, policy
from outreach.lists.days import Days
from outreach.messages import history
from outreach.messages.rules import is_sending
from outreach.models import MessagePolicy, SpecialtyRule, Treatment, Trial
from outreach.scope import in_specialties_of
from outreach.slots import freed
from outreach.trial import enrolment, results
from prediction.monitoring import RECENT_WEEKS, weeks
from scheduling import watched_folder
from scheduling.models import Appointment, WaitingEntry

QUARTER_WEEKS, YEAR_WEEKS = 13, 52


@requires(Action.MANAGE_LISTS)
def today(request: StaffRequest) -> HttpResponse:
    days = Days.now()
    tallies, total = overview.tallies(days.open, request.user)
    context = {
        "last_day": days.open[1],
        "has_schedule": Appointment.objects.filter(date=days.open[1]).exists(),
        "failed_uploads": watched_folder.failed_lately(),
        "job": freshness.ask_for(days, days.open),
        "version": versions.live_version(),
        "fallback": versions.fallback_in_use(),
        "drift": monitoring.drift_alert(monitoring.outcomes(request.user, RECENT_WEEKS + 1)),
        "open_requests": _open_requests(request.user, days.site),
        "trial": (running := Trial.running()),
        "lacks_messages": _lacks_messages(running),
        "slots": freed.counts(request.user) if WaitingEntry.objects.exists() else None,
        "trouble": history.latest_trouble(history.recent(request.user, days.today)),
        "tallies": tallies,
        "total": total,
    }
    return render(request, "outreach/today.html", context)


@requires(Action.MANAGE_LISTS)
def list_settings(request: StaffRequest) -> HttpResponse:
    data = request.POST or None
    stored = {rule.specialty_id: rule for rule in SpecialtyRule.objects.all()}
    specialties = in_specialties_of(request.user, Specialty.objects.all(), "pk")
    form, rule_forms = PolicyForm(request.user, data), [RuleForm(one, stored.get(one.pk), data) for one in specialties]
    is_valid = all([one.is_valid() for one in (form, *rule_forms)])  # noqa: C419 (each must collect its errors)
    rules = [one.instance for one in rule_forms]
    if is_valid and "save" in request.POST:
        policy.save(form.instance, rules, request.user)
        messages.success(request, _("The settings were saved, and the lists follow them."))
        return redirect("today")
    trade_off = policy.trade_off(form.instance, [*stored.values(), *rules]) if is_valid or not data else None
    return render(request, "outreach/settings.html", {"form": form, "rule_forms": rule_forms, "trade_off": trade_off})


@requires(Action.READ_REPORTS)
def trial(request: StaffRequest, pk: int | None = None) -> HttpResponse:
    trials = Trial.objects.order_by("-pk")
    shown = get_object_or_404(trials, pk=pk) if pk else trials.first()
    running = Trial.running()
    context = {
        "trial": shown,
        "trials": trials,
        "running": running,
        "lacks_messages": _lacks_messages(running),
        "plans": results.plans(1 + len(running.treatments) if running else 2),
        "results": shown and results.results(shown, request.user),
        "treatments": Treatment.choices if is_sending(MessagePolicy.current()) else [],
    }
    return render(request, "outreach/trial.html", context)


@require_POST
@requires(Action.MANAGE_LISTS)
def switch_trial(request: StaffRequest) -> HttpResponse:
    if request.user.specialty_ids:  # a trial covers every specialty
        raise PermissionDenied
    if "start" in request.POST:
        enrolment.start(request.user, _treatments(request))
    else:
        enrolment.end(request.user)
    days = Days.now()
    freshness.ask_for(days, days.open)
    return redirect("trial")


@requires(Action.READ_REPORTS)
def monitor(request: StaffRequest) -> HttpResponse:
    is_year = "year" in request.GET
    rows = monitoring.outcomes(request.user, YEAR_WEEKS if is_year else QUARTER_WEEKS)
    found = weeks(rows)
    judged = [
        (float(week.start.toordinal()), week.expected, week.observed) for week in found if week.expected is not None
    ]
    chart = len(judged) > 1 and Chart(
        _("No-shows among patients who were not reached"),
        _("Week"),
        [
            Series(_("Happened"), [(start, observed or 0) for start, _expected, observed in judged]),
            Series(_("Expected"), [(start, expected) for start, expected, _observed in judged]),
        ],
        x_format=lambda day: date_format(found[0].start.fromordinal(round(day)), _("j M")),
        y_format=percent,
    )
    return render(
        request,
        "outreach/monitoring.html",
        {"weeks": found[::-1], "chart": chart, "drift": monitoring.drift_alert(rows), "is_year": is_year},
    )


def _open_requests(user: User, site: Site) -> int:
    waiting = sum(calls(user).filter(handled_at=None).count() for calls in (cancellations_and_moves, coming_after_all))
    return waiting + freed.given_twice(user, site).count()


def _lacks_messages(running: Trial | None) -> bool:
    return bool(running and not running.is_only_of_calls and not is_sending(MessagePolicy.current()))


def _treatments(request: StaffRequest) -> list[str]:
    """Without messages there is nothing to choose."""
    if not is_sending(MessagePolicy.current()):
        return [Treatment.CALLS.value]
    if chosen := [one for one in Treatment.values if one in request.POST.getlist("treatment")]:
        return chosen
    raise UserError(_("Tick at least one arm to compare with the controls."))

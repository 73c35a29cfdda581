"""Past lists beside what happened."""

from datetime import date, timedelta

import pandas as pd
from django.db.models import BooleanField, Exists, ExpressionWrapper, F, Q
from django.utils.translation import gettext as _

from hospital.models import User
from outreach.lists.states import CHOSEN, State, about_it
from outreach.models import Listing
from outreach.scope import in_specialties_of
from prediction import monitoring
from scheduling.frames import read_plain
from scheduling.history.shaping import moments
from scheduling.models import Contact, Status


def outcomes(user: User | None, weeks: int) -> pd.DataFrame:
    """Of the latest weeks that have any."""
    known = Listing.objects.filter(
        appointment__status__in=[Status.ATTENDED, Status.NO_SHOW],
        appointment__date__still=F("date"),
        risk__isnull=False,
    ).exclude(excluded=State.UNRECORDED)
    known = in_specialties_of(user, known)
    last = known.order_by("-date").values_list("date", flat=True).first()
    since = last - timedelta(weeks=weeks - 1, days=last.weekday()) if last else date.max
    # Said of each table, so that none is read from its start.
    known = known.filter(date__gte=since, appointment__date__gte=since)
    reached = Contact.objects.filter(about_it(), reached=True, date__gte=since)
    facts = {"reached": Q(Exists(reached)), "listed": CHOSEN, "missed": Q(appointment__status=Status.NO_SHOW)}
    known = known.annotate(**{name: ExpressionWrapper(fact, BooleanField()) for name, fact in facts.items()})
    rows = read_plain(known, "date", "risk", *facts).astype(dict.fromkeys(facts, bool))
    return rows.assign(date=moments(rows["date"]))


def drift_alert(rows: pd.DataFrame) -> str | None:
    return {
        "rate": _(
            "In the latest weeks, no-shows among patients who were not reached are far from "
            "what the model expected. Retrain it."
        ),
        "ranking": _("In the latest weeks, higher risks have stopped meaning more no-shows. Retrain the model."),
        None: None,
    }[monitoring.drift(rows)]

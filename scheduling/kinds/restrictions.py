"""Lists of patients who must not be called."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from scheduling.kinds.kind import PATIENT_ID, Field, Kind
from scheduling.models import Restriction
from scheduling.reading import dates

SINCE = {"since": Field(_("Since"), dates.read_day, has_dates=True)}
UNTIL = {"until": Field(_("Until"), dates.read_day, has_dates=True)}


class Restrictions(Kind):
    model = Restriction
    details = ("since",)

    def __init__(self, name: str, label: Any, reason: Restriction.Reason, dated_by: dict[str, Field]) -> None:
        self.name, self.label, self.fields, self.defaults = name, label, PATIENT_ID | dated_by, {"reason": reason.value}

    def records(self) -> QuerySet[Restriction]:
        return Restriction.objects.filter(**self.defaults).exclude(patient__code="")


OPT_OUTS = Restrictions("opt_outs", _("Patients who opted out"), Restriction.Reason.OPTED_OUT, SINCE | UNTIL)
DEATHS = Restrictions("deaths", _("Deaths"), Restriction.Reason.DECEASED, SINCE)
INPATIENTS = Restrictions("inpatients", _("Patients in hospital"), Restriction.Reason.ADMITTED, SINCE | UNTIL)

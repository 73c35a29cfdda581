from datetime import date
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from hospital import audit
from hospital.commands import iso_date
from hospital.models import Specialty
from jobs.commands import ForegroundCommand
from models_registry import versions
from outreach.lists import freshness, rows
from outreach.lists.days import Days
from outreach.lists.ranking import booked
from scheduling.files import writing


class Command(ForegroundCommand):
    help = "Write the ranked list of patients who are still to be called."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--date",
            dest="day",
            type=iso_date,
            metavar="DATE",
            help="the appointments' day; by default, those called today",
        )
        parser.add_argument("--specialty", metavar="NAME")
        parser.add_argument(
            "--all", dest="whole", action="store_true", help="the full ranking, not cut at the threshold"
        )
        parser.add_argument("-o", "--output", required=True, metavar="FILE", help="ending in .csv or .xlsx")

    def handle(self, day: date | None, specialty: str | None, whole: bool, output: str, **options: Any) -> None:
        path, days = writing.output_path(output), Days.now()
        span, specialty_id = days.span(day), Specialty.named(specialty).pk if specialty else None
        versions.require_live()
        self.show_progress(0, _("Scoring the appointments"))
        freshness.refresh(span)
        listed = rows.for_file(rows.ranked(span, None, specialty_id, whole), days.site.country, whole)
        writing.save([rows.as_table(listed)], path)
        audit.record(None, "exported a list", str(span[1]), (row.appointment.patient_id for row in listed))
        if fallback := versions.fallback_in_use():
            self.stdout.write(
                _("The live model could not be loaded, so an earlier one is in use: %s.") % fallback.version
            )
        if not booked(span).exists():
            self.stdout.write(_("No appointment is booked for %s.") % span[1])
        elif not listed:
            self.stdout.write(_("Nobody above the threshold is left to call. --all writes the full ranking."))
        self.stdout.write(_("Rows written: %s.") % len(listed))

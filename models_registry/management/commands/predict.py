from datetime import date
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from hospital import audit
from hospital.commands import iso_date
from jobs.commands import ForegroundCommand
from models_registry.models import NO_SHOW, TARGET_NAMES
from scheduling.files import writing
from scheduling.frames import read_frame
from scheduling.models import Appointment, Status


class Command(ForegroundCommand):
    help = "Write the risk of every record that has no outcome yet, whatever its date."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("target", nargs="?", default=NO_SHOW, choices=list(TARGET_NAMES))
        parser.add_argument("--from", dest="first", type=iso_date, default=date.min, metavar="DATE")
        parser.add_argument("--to", dest="last", type=iso_date, default=date.max, metavar="DATE")
        parser.add_argument("-o", "--output", required=True, metavar="FILE", help="ending in .csv or .xlsx")

    def handle(self, target: str, first: date, last: date, output: str, **options: Any) -> None:
        path = writing.output_path(output)
        self.show_progress(0, _("Scoring the appointments"))
        from models_registry.scoring import score  # loads the machine-learning libraries

        pending = Appointment.objects.filter(status=Status.BOOKED, date__range=(first, last))
        version, scored = score(target, pending)
        table = read_frame(pending.order_by("pk"), "id", appointment_id="code").join(
            scored[["risk", "flagged"]], on="id", how="inner"
        )
        writing.save(
            [table.drop(columns="id").assign(flagged=table["flagged"].astype(int), model_version=version.number)], path
        )
        audit.record(None, "exported predictions", f"{len(table)} rows")
        self.stdout.write(_("Rows written: %s.") % len(table))

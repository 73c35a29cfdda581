import sys
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from jobs.commands import ForegroundCommand
from noshow_site.privacy import patients


class Command(ForegroundCommand):
    help = (
        "Export (as JSON) or erase one patient. Their id is read from standard input, to keep it out of shell history."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["export", "erase"])

    def handle(self, action: str, **options: Any) -> None:
        if sys.stdin.isatty():
            self.stderr.write(_("Patient id") + ": ", style_func=str, ending="")
        patient = patients.find(sys.stdin.readline())
        if action == "export":
            self.stdout.write(patients.export(patient, None))
        else:
            patients.erase(patient, None)
            self.stdout.write(_("The patient's data was erased."))

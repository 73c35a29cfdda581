import gzip
from argparse import ArgumentTypeError
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from hospital.errors import UserError
from jobs.commands import ForegroundCommand
from scheduling import uploads
from scheduling.consent import Consent
from scheduling.importing import import_file
from scheduling.kinds import KINDS
from scheduling.models import Status, Upload
from scheduling.reading.choices import Choices
from scheduling.reading.problems import describe
from scheduling.upload_report import why_not_imported

OPTIONS = {
    "sheet": "--sheet NAME",
    "columns": "--map 'Column=field', --map 'Column=ignore'",
    "statuses": "--status 'Value=attended|no_show|cancelled|booked'",
    "dates": "--dates dmy, --dates mdy",
    "rows": "--skip-bad-rows",
}


class Command(ForegroundCommand):
    help = "Read a history or a schedule. Either all of it is stored or none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("kind", choices=list(KINDS))
        parser.add_argument("file", type=Path)
        parser.add_argument("--map", action="append", default=[], type=_pair, metavar="COLUMN=FIELD")
        parser.add_argument("--status", action="append", default=[], type=_status, metavar="VALUE=STATUS")
        parser.add_argument("--dates", choices=["dmy", "mdy"], default="")
        parser.add_argument("--sheet", default="", metavar="NAME")
        parser.add_argument(
            "--profile", default="", metavar="NAME", help="use these saved choices, and save this run's"
        )
        parser.add_argument("--skip-bad-rows", action="store_true", help="go on without rows that cannot be used")
        parser.add_argument(
            "--withdraw-missing", action="store_true", help="cancel what a day's schedule no longer has"
        )
        parser.add_argument("--problems", type=Path, metavar="FILE", help="write every problem here, as CSV")

    def handle(self, kind: str, file: Path, **options: Any) -> None:
        if not file.is_file():
            raise UserError(_("There is no file %s.") % file)
        choices = Choices(dict(options["map"]), dict(options["status"]), options["dates"], options["sheet"])
        upload = Upload.objects.create(
            kind=kind, file_name=file.name[:255], choices=asdict(choices), profile_name=options["profile"][:120]
        )
        consent = Consent(
            to_mapping=True, to_skip_bad_rows=options["skip_bad_rows"], to_withdraw_missing=options["withdraw_missing"]
        )
        try:
            import_file(upload, file, consent, self.show_progress)
            if options["problems"]:
                options["problems"].write_bytes(gzip.decompress(upload.problems or b""))
            if upload.state != Upload.State.IMPORTED:
                self._stop(upload)
        except BaseException as error:
            uploads.refuse(str(error) if isinstance(error, UserError) else _("The command was stopped."), upload.pk)
            raise
        self._show_problems(upload)
        self._show_counts(upload.report)

    def _stop(self, upload: Upload) -> None:
        causes = why_not_imported(upload)
        if "rows" in causes:
            self._show_problems(upload)
        raise UserError(
            " ".join([*(f"{text} ({OPTIONS[about]})" for about, text in causes.items()), _("Nothing was imported.")])
        )

    def _show_problems(self, upload: Upload) -> None:
        for problem in upload.report["problems"]:
            self.stdout.write(f"{describe(problem)} {problem['effect']}.")
        if more := upload.report["problem_count"] - len(upload.report["problems"]):
            self.stdout.write(_("And %s more. --problems FILE writes them all.") % more)

    def _show_counts(self, report: dict[str, Any]) -> None:
        if report["ignored_columns"]:
            self.stdout.write(_("Columns left out: %s.") % ", ".join(report["ignored_columns"]))
        if report["missing"]:
            text = _(
                "Missing from this schedule, and kept: %s. --withdraw-missing cancels them, if every row can be used."
            )
            self.stdout.write(text % len(report["missing"]))
        text = _(
            "%(added)s added, %(updated)s updated, %(unchanged)s unchanged, "
            "%(withdrawn)s withdrawn, %(unusable)s skipped."
        )
        self.stdout.write(text % report)


def _pair(text: str) -> tuple[str, str]:
    left, equals, right = text.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"{text} needs an = sign")
    return left.strip(), right.strip()


def _status(text: str) -> tuple[str, str]:
    value, status = _pair(text)
    if status not in Status.values:
        raise ArgumentTypeError(f"{status} is not one of {', '.join(Status.values)}")
    return value, status

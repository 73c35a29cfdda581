from typing import Any

from django.core.management import CommandParser

from hospital import audit
from hospital.commands import SiteCommand
from scheduling.exporting import canonical_rows
from scheduling.files import writing
from scheduling.kinds import KINDS


class Command(SiteCommand):
    help = "Write the stored records in the canonical columns."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("kind", choices=list(KINDS))
        parser.add_argument("-o", "--output", required=True, metavar="FILE", help="ending in .csv or .xlsx")

    def handle(self, kind: str, output: str, **options: Any) -> None:
        writing.save(canonical_rows(KINDS[kind]), writing.output_path(output))
        audit.record(None, "exported every record", kind)

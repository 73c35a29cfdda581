from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from jobs.commands import ForegroundCommand
from noshow_site.backups import restore


class Command(ForegroundCommand):
    help = "Make the site what a backup holds, on either database. What it held before is saved first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        self.show_progress(0, _("Copying the site"))
        if earlier := restore(file):
            self.stdout.write(_("What the site held before is in %s.") % earlier)
        self.stdout.write(_("The backup was restored. Everybody has to sign in again."))

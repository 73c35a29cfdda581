from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.utils import timezone
from django.utils.translation import gettext as _

from hospital.commands import SiteCommand
from hospital.errors import UserError
from noshow_site.backups import back_up


class Command(SiteCommand):
    help = "Copy the whole site to one file, while it runs. The file holds patients' details."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="by default, a dated name in this folder")
        parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the same, as other commands take it")

    def handle(self, file: Path | None, output: Path | None, **options: Any) -> None:
        path = (file or output or Path(f"noshow-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")).resolve()
        if path == Path(settings.DATABASES["default"]["NAME"]).resolve():
            raise UserError(_("That file is the site's own database. Choose another."))
        if not path.parent.is_dir():
            raise UserError(_("There is no folder %s.") % path.parent)
        self.show_progress(0, _("Copying the site"))
        back_up(path)
        self.stdout.write(_("The backup is in %s.") % path)

from typing import Any

from django.utils.translation import gettext as _

from hospital.errors import UserError
from jobs.commands import ForegroundCommand
from scheduling.storing.undo import latest_import, undo


class Command(ForegroundCommand):
    help = "Take back the latest import. Recorded calls stay."

    def handle(self, **options: Any) -> None:
        upload = latest_import()
        if upload is None:
            raise UserError(_("There is no import to undo."))
        undo(upload, None)
        self.stdout.write(_("The import of %s was undone.") % upload.file_name)

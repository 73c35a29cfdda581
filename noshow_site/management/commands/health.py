from typing import Any

from hospital.commands import SiteCommand
from hospital.errors import UserError
from noshow_site.health import faults


class Command(SiteCommand):
    help = "Exit with 0 if the database and the broker answer."

    def handle(self, **options: Any) -> None:
        if found := faults():
            raise UserError(f"Not answering: {', '.join(found)}.")

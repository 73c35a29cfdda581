import threading
from typing import Any

from hospital.commands import SiteCommand
from noshow_site.chores import keep_time


class Command(SiteCommand):
    help = "Restart lost jobs, start timed ones and watch the folder. `serve` does this itself unless given --web-only."

    def handle(self, **options: Any) -> None:
        import noshow_site.celery  # noqa: F401

        keep_time(threading.Event())

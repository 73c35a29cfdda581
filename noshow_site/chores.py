"""The scheduler, with the work that must be done on its own machine."""

import threading
from pathlib import Path

from django.conf import settings

from jobs import scheduler
from scheduling.watched_folder import Watcher


def keep_time(stop: threading.Event) -> None:
    scheduler.keep_time(stop, Watcher(Path(settings.WATCHED_FOLDER)).look if settings.WATCHED_FOLDER else lambda: None)

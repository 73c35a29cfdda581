from contextlib import AbstractContextManager

from hospital.commands import SiteCommand
from jobs import queue


class ForegroundCommand(SiteCommand):
    """Does its own work, and needs no broker."""

    def context(self) -> AbstractContextManager[None]:
        return queue.without_broker()

"""What every `noshow` command shares: a ready database, progress, and failures in one line."""

import sys
from argparse import ArgumentTypeError
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError
from django.utils import translation

from hospital import database
from hospital.errors import UserError
from hospital.models import Site


class SiteCommand(BaseCommand):
    requires_system_checks: list[str] = []  # they import every page, which costs a second
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
    }
    _last_step = ""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            database.bring_up_to_date()
            with translation.override(Site.current().language), self.context():
                return super().execute(*args, **options)
        except (UserError, OSError, DatabaseError) as error:
            raise CommandError(str(error).strip().split("\n")[0]) from error
        except KeyboardInterrupt:
            sys.exit(130)

    def context(self) -> AbstractContextManager[None]:
        return nullcontext()

    def show_progress(self, done: float, step: str = "") -> None:
        if step and step != self._last_step:
            self._last_step = step
            self.stdout.write(f"{done:4.0%} {step}")
            self.stdout.flush()


def iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text} is not a date in the form 2026-09-24") from None

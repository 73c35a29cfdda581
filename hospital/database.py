"""Keep the database's layout up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

BACKUPS_KEPT = 3
MIGRATION_LOCK = 7_001  # any number that nothing else locks in PostgreSQL


def bring_up_to_date() -> None:
    """The embedded database is copied before its layout changes."""
    with _alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if connection.vendor == "sqlite" and executor.loader.applied_migrations:
                copy_embedded(automatic_backup_path("before-upgrade"))
            call_command("migrate", verbosity=0, skip_checks=True)


def copy_embedded(path: Path) -> None:
    """A consistent copy, while others go on writing."""
    connection.ensure_connection()
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")  # one file, with no log beside it


def automatic_backup_path(occasion: str) -> Path:
    folder = settings.DATA_DIR / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    for old in sorted(folder.glob(f"{occasion}-*"), reverse=True)[BACKUPS_KEPT - 1 :]:
        old.unlink()
    return folder / f"{occasion}-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"


@contextmanager
def _alone() -> Iterator[None]:
    """Several processes, on several machines, may start at once."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])

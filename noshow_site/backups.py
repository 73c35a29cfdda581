"""A backup is an SQLite database, whichever database the site runs on. So any later release can migrate it."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils.translation import gettext as _

from hospital import audit, database
from hospital.errors import UserError
from hospital.models import AuditEntry, Pepper, User
from noshow_site.privacy import kept_on_restore
from noshow_site.table_copy import copy_rows
from scheduling.models import Patient, Revision, Upload
from scheduling.storing.indexes import built_afterwards, checked_afterwards
from scheduling.storing.staging import new_ids

FILE = "backup"  # its name among Django's connections
FIRST_MIGRATION = ("hospital", "0001_initial")


def back_up(path: Path) -> None:
    """A failure leaves whatever was at `path` before."""
    if path.exists() and path.stat().st_size and FIRST_MIGRATION not in _migrations_in(path):
        raise UserError(_("%s is not a NoShow backup, so it was not replaced. Choose another name.") % path)
    Pepper.objects.get_or_create(pk=1)  # by which a restore tells this site's backups from another's
    audit.record(None, "made a backup")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        partial = Path(folder, "backup")
        if connection.vendor == "sqlite":
            database.copy_embedded(partial)
        else:
            with _opened(partial), transaction.atomic(), transaction.atomic(FILE):
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
                _copy(DEFAULT_DB_ALIAS, FILE)
        with closing(sqlite3.connect(partial)) as copy, copy:
            copy.execute("DELETE FROM django_session")  # a backup must not let its reader sign in
        partial.chmod(0o600)
        partial.replace(path)


def restore(path: Path) -> Path | None:
    """In one transaction. Tells where the site's earlier state was saved, if it had any."""
    _require_backup(path)
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        copy, earlier = Path(shutil.copyfile(path, Path(folder, "backup"))), None
        if Upload.objects.exists() or User.objects.exists():
            back_up(earlier := database.automatic_backup_path("before-restore"))
        with _opened(copy), _attached(copy), transaction.atomic():
            revision = Revision.objects.select_for_update().get_or_create(pk=1)[0].number
            with kept_on_restore.carried_over(FILE):
                first_unused = new_ids(Patient, 1).start
                _copy(FILE, DEFAULT_DB_ALIAS)
                _number_patients_from(first_unused)
            # Past both, so that neither a list nor an import that was under way takes its records for current.
            Revision.objects.update_or_create(pk=1, defaults={"number": max(revision, Revision.current().number) + 1})
            audit.record(None, "restored a backup", path.name)
            if connection.vendor == "postgresql":  # or queries are planned for the tables as they were
                connection.cursor().execute("ANALYZE")
    return earlier


def _number_patients_from(first: int) -> None:
    """The audit log names patients by row number, so none may be given out again. SQLite sees to that by itself."""
    if connection.vendor == "postgresql" and new_ids(Patient, 1).start < first:
        statement = "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)"
        connection.cursor().execute(statement, [Patient._meta.db_table, first - 1])


def _migrations_in(path: Path) -> set[tuple[str, str]]:
    return set(_ask(path, "SELECT app, name FROM django_migrations"))


def _ask(path: Path, statement: str) -> list[Any]:
    """Nothing, if the file cannot answer."""
    with (
        suppress(sqlite3.DatabaseError),
        closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as file,
    ):
        return file.execute(statement).fetchall()
    return []


def _require_backup(path: Path) -> None:
    if not path.is_file():
        raise UserError(_("There is no file %s.") % path)
    applied = _migrations_in(path)
    if FIRST_MIGRATION not in applied or _ask(path, "PRAGMA quick_check") != [("ok",)]:
        raise UserError(_("%s is not a NoShow backup, or is damaged. Nothing was changed.") % path)
    if applied - set(MigrationLoader(None).disk_migrations):
        raise UserError(_("That backup is from a later release. Upgrade NoShow first."))


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    """As the connection FILE, in this release's layout."""
    options = {"init_command": "PRAGMA cache_size=-64000"}
    described = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}}
    connections.settings[FILE] = connections.configure_settings(described)[DEFAULT_DB_ALIAS]
    try:
        call_command("migrate", database=FILE, verbosity=0, skip_checks=True)
        yield
    finally:
        connections[FILE].close()
        del connections[FILE], connections.settings[FILE]


@contextmanager
def _attached(path: Path) -> Iterator[None]:
    """So that SQLite copies its rows by itself."""
    if connection.vendor != "sqlite":
        yield
        return
    connection.cursor().execute(f"ATTACH %s AS {FILE}", [str(path)])
    try:
        yield
    finally:
        connection.cursor().execute(f"DETACH {FILE}")


def _copy(source: str, target: str) -> None:
    """Replaces every table but the audit log, which only ever grows."""
    models = [model for model in apps.get_models(include_auto_created=True) if model is not AuditEntry]
    into = connections[target]
    with into.cursor() as cursor:
        tables = [into.ops.quote_name(model._meta.db_table) for model in models]
        for statement in (
            [f"TRUNCATE {', '.join(tables)}"]
            if into.vendor == "postgresql"
            else [f"DELETE FROM {table}" for table in tables]
        ):
            cursor.execute(statement)
        with checked_afterwards(into, tables):
            for model in models:
                with built_afterwards(into, model._meta.db_table):
                    copy_rows(model, source, target)
        for statement in into.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
    columns = ("at", "username", "action", "detail", "patients")
    known = set(map(hash, AuditEntry.objects.using(target).values_list(*columns).iterator()))
    entries = AuditEntry.objects.using(source).order_by("pk").values_list(*columns).iterator()
    while batch := list(islice(entries, 2_000)):
        AuditEntry.objects.using(target).bulk_create(
            AuditEntry(None, *entry) for entry in batch if hash(entry) not in known
        )

import gzip
import json
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest

from scheduling.storing.staging import HISTORY_ROWS
from tests import cast
from tests.live_site import LiveSite, Staff

RELEASED_SITES = Path(__file__).with_name("released")  # small simulated sites, each backed up by its release
CHANGED_BY_COPYING = {"hospital_auditentry", "scheduling_revision", "django_migrations", "sqlite_sequence"}


def tables(path):
    with closing(sqlite3.connect(path)) as backup:
        names = {name for (name,) in backup.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
        backup.row_factory = sqlite3.Row
        return {
            name: [as_values(row) for row in backup.execute(f"SELECT * FROM {name} ORDER BY 1")]
            for name in names - CHANGED_BY_COPYING
            if not name.startswith("audit_by_patient")
        }


def as_values(row):
    """PostgreSQL rewrites JSON in an order of its own."""
    return {column: json_value(value) for column, value in dict(row).items()}


def json_value(value):
    return json.loads(value) if isinstance(value, str) and value[:1] in "{[" and value else value


@pytest.mark.parametrize(("release", "calls"), [("0.1.0", 3), ("0.2.0", 4), ("0.2.1", 4)])
def test_a_site_from_each_release_opens_whole(site, release, calls):
    (site.folder / "old").write_bytes(gzip.decompress((RELEASED_SITES / f"{release}.sqlite3.gz").read_bytes()))
    site.run("restore", "old")
    site.run("backup", "new")
    old, new = tables(site.folder / "old"), tables(site.folder / "new")
    assert len(old["outreach_call"]) == calls
    for name, rows in old.items():
        assert len(new[name]) == len(rows) or name in ("auth_permission", "django_content_type")  # a row for each model
        assert all(
            before.items() <= after.items() for before, after in zip(rows, new[name][: len(rows)], strict=True)
        ), name

    ranking = site.table("call_list", "--date", "2026-10-22", "--all")
    assert {"reached", "opted_out", "due", "below_cut"} <= set(ranking["state"])
    assert len(site.table("export_file", "appointments")) == len(old["scheduling_appointment"])
    for target in {version["target"] for version in old["models_registry_modelversion"]}:
        assert len(site.table("predict", target))
    site.serve()
    assert "Calling" in Staff(site, "manager", site.add_user("manager")).page("/model/1/").text


def test_an_upgraded_site_still_tells_who_saw_a_patient(site):
    (old := site.folder / "old").write_bytes(gzip.decompress((RELEASED_SITES / "0.2.0.sqlite3.gz").read_bytes()))
    site.start_as(old)
    [(number, code)] = site.sql(
        "SELECT patient.id, patient.code FROM scheduling_patient AS patient JOIN hospital_auditentry "
        "ON patients LIKE '% ' || patient.id || ' %' ORDER BY 1 LIMIT 1"
    )
    exported = subprocess.check_output([*site.command, "patient", "export"], input=code.encode(), env=site.environment)
    actions = site.sql(f"SELECT action FROM hospital_auditentry WHERE patients LIKE '% {number} %' ORDER BY id")
    assert [(entry["action"],) for entry in json.loads(exported)["seen_or_changed_by"]] == actions


def test_a_backup_of_a_running_embedded_site_restores_into_another_that_is_running(site):
    source = LiveSite(site.folder / "source")
    source.serve()
    try:
        api = source.api()
        api.result(api.send(cast.history()))
        source.run("train")
        api.result(api.send(cast.schedule()))
        source.run("backup", site.folder / "backup")
    finally:
        source.stop()
    site.serve()
    mistake = site.api("agent")
    mistake.result(mistake.send(cast.schedule().assign(patient_id="to be replaced")))

    assert "What the site held before is in" in site.run("restore", "backup").stdout
    assert site.table("export_file", "appointments").equals(source.table("export_file", "appointments"))
    assert site.table("predict").equals(source.table("predict"))
    api.site = site
    assert api.result(
        api.send(cast.schedule().assign(appointment_id=None, patient_id=lambda rows: "new" + rows["patient_id"]))
    )["added"]
    assert site.sql("SELECT COUNT(*) FROM hospital_auditentry WHERE action = 'imported a file'") == [(4,)]


def test_a_first_history_and_a_restore_leave_every_index_and_foreign_key_in_place(site):
    def layout():
        if not site.environment["DATABASE_URL"]:
            return set(site.sql("SELECT sql FROM sqlite_master"))
        indexes = site.sql("SELECT indexdef FROM pg_indexes")
        return {*indexes, *site.sql("SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint")}

    site.run("configure")
    migrated = layout()
    assert "appointments_by_patient" in str(migrated)
    cast.history(HISTORY_ROWS).to_csv(site.folder / "history.csv", index=False)
    for command in (("import_file", "appointments", "history.csv"), ("backup", "backup"), ("restore", "backup")):
        site.run(*command)
        assert layout() == migrated


def test_a_restore_erases_again_whoever_was_erased_since_and_nobody_of_another_site(site):
    other = LiveSite(site.folder / "other")
    for one, patients in ((site, ("forgotten", "kept")), (other, ("stranger", "neighbour"))):
        (one.folder / "rows.csv").write_text("patient_id,date\n" + "".join(f"{id},2026-10-01\n" for id in patients))
        one.run("import_file", "appointments", "rows.csv")
        one.run("backup", "backup")
    subprocess.run([*site.command, "patient", "erase"], input=b"forgotten", env=site.environment, check=True)

    for backup, left in ((site.folder, ["kept"]), (other.folder, ["neighbour", "stranger"])):
        site.run("restore", backup / "backup")
        assert sorted(site.table("export_file", "appointments")["patient_id"]) == left


def test_deaths_and_opt_outs_outlast_a_restore_of_the_same_site_and_no_other(site):
    def load(kind, *patients):
        (site.folder / "rows.csv").write_text("patient_id,since\n" + "".join(f"{id},2026-10-01\n" for id in patients))
        site.run("import_file", kind, "rows.csv")

    def restricted():
        return [sorted(site.table("export_file", kind)["patient_id"]) for kind in ("deaths", "opt_outs")]

    load("opt_outs", "earlier", "dies")
    site.run("backup", "backup")
    load("deaths", "dies", "erased")
    load("opt_outs", "newcomer")
    subprocess.run([*site.command, "patient", "erase"], input=b"erased", env=site.environment, check=True)
    site.run("restore", "backup")
    assert restricted() == [["dies"], ["dies", "earlier", "newcomer"]]
    assert site.sql("SELECT COUNT(*) FROM scheduling_restriction") == [(5,)]

    (other := LiveSite(site.folder / "other")).run("backup", "backup")
    site.run("restore", other.folder / "backup")
    assert restricted() == [[], []]


def test_a_restore_gives_back_no_access_that_was_taken_away(site):
    def access():
        return site.sql("SELECT username, role, password FROM hospital_user ORDER BY username")

    for role in ("administrator", "manager"):
        site.add_user(role)
        site.run("api_token", role)
    site.run("backup", "backup")
    site.run("api_token", "manager", "--revoke")
    for username, role in (("administrator", "agent"), ("successor", "administrator")):
        site.run("add_user", username, role)
    before = access()
    site.add_user("analyst")
    site.run("restore", "backup")
    assert access() == before
    assert site.sql("SELECT username FROM api_token JOIN hospital_user AS one ON one.id = user_id") == [
        ("administrator",)
    ]


def test_a_backup_replaces_an_earlier_backup_and_no_other_file(site):
    (site.folder / "history.csv").write_text("patient_id,date")
    assert "was not replaced" in site.run("backup", "history.csv", check=False).stderr
    assert (site.folder / "history.csv").read_text() == "patient_id,date"
    site.run("backup", "nightly")
    site.add_user("agent")
    site.run("backup", "nightly")
    assert len(tables(site.folder / "nightly")["hospital_user"]) == 1


def test_a_damaged_backup_changes_nothing(site):
    site.add_user("agent")
    site.run("backup", "backup")
    (site.folder / "backup").write_bytes((site.folder / "backup").read_bytes()[:50_000])
    refusal = site.run("restore", "backup", check=False)
    assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1)
    assert site.sql("SELECT username FROM hospital_user") == [("agent",)]


def test_an_upgrade_backs_up_the_embedded_database_first_and_all_files_are_private(tmp_path):
    site = LiveSite(tmp_path)
    site.add_user("agent")
    site.run("migrate", "api", "zero")  # as an earlier release would have left it
    site.run("configure")
    [backup] = (site.data / "backups").iterdir()
    assert ("api_token" in tables(backup), len(tables(backup)["hospital_user"])) == (False, 1)
    assert site.sql("SELECT COUNT(*) FROM api_token") == [(0,)]
    assert not [
        path for path in (site.data, *site.data.rglob("*")) if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    ]


@pytest.mark.parametrize(
    "statement", ["UPDATE hospital_auditentry SET username = 'x'", "DELETE FROM hospital_auditentry"]
)
def test_the_database_refuses_to_change_the_audit_log(site, statement):
    site.add_user("agent")
    with pytest.raises((sqlite3.DatabaseError, psycopg2.Error), match="cannot be changed"):
        site.sql(statement)

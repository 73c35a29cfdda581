import os
import time

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message

from hospital.models import User
from scheduling import watched_folder
from scheduling.models import Restriction, Upload
from tests import services

CODED = "Ficha,Fecha,Estado\n1,24/09/2026,5\n"


@pytest.fixture
def look(noshow, settings):
    settings.WATCH_QUIET_SECONDS = 0
    (folder := noshow.folder / "watched").mkdir()
    watcher = watched_folder.Watcher(folder)

    def once():
        watcher.look()
        noshow.work()

    once.folder = folder
    return once


def test_a_nightly_export_is_imported_once_with_its_saved_profile(noshow, look):
    noshow.load(CODED, "--status", "5=attended", "--profile", "nightly")
    for night in ("25", "26"):
        (look.folder / "export.csv").write_text(CODED.replace("24", night))
        os.utime(look.folder / "export.csv", (int(night), int(night)))
        look()
        look()
    assert noshow.stored("status") == ["attended"] * 3
    assert Upload.objects.count() == 3


def test_a_file_that_is_still_being_written_is_waited_for(noshow, look, settings, monkeypatch):
    settings.WATCH_QUIET_SECONDS, now = 60, [time.monotonic()]
    monkeypatch.setattr(watched_folder.time, "monotonic", lambda: now[0])
    (look.folder / "other.csv.part").write_text("patient_id,date\n9,2026-09-24\n")
    for piece in ("patient_id,date\n1,2026-09-2", "4\n2,2026-09-24\n", ""):
        with (look.folder / "export.csv").open("a") as file:
            file.write(piece)
        look()
        assert not Upload.objects.exists()
        now[0] += 50
    look()
    assert noshow.stored("patient_id", "date") == [("1", "2026-09-24"), ("2", "2026-09-24")]


def test_a_subfolder_takes_another_kind_of_record(look):
    (look.folder / "deaths").mkdir()
    (look.folder / "deaths" / "today.csv").write_text("patient_id\n0071\n")
    look()
    assert Restriction.objects.values_list("patient__code", "reason").get() == ("0071", "deceased")


def test_a_failure_is_reported_once_by_email_and_on_the_managers_page(look, signed_in, settings):
    class Mailbox(Message):
        def handle_message(self, message):
            received.append(message)

    received, manager = [], signed_in("manager")
    User.objects.update(email="manager@hospital.example")
    server = Controller(Mailbox(), hostname="127.0.0.1", port=services.free_port())
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = server.hostname, server.port
    (look.folder / "export.csv").write_text(CODED)
    look()
    server.start()
    try:
        for _ in range(2):
            watched_folder.report_failures(None)
    finally:
        server.stop()
    assert [message["To"] for message in received] == ["manager@hospital.example"]
    assert "export.csv, from the watched folder, was not imported" in received[0].get_payload()
    assert "export.csv, from the watched folder, was not imported" in manager.get("/today/").text

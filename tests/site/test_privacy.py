import json
import logging
import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from hospital import audit
from noshow_site.privacy.retention import delete_what_is_due
from outreach.models import Call
from scheduling.models import Patient, Upload, UploadChunk
from tests import cast

ROW = "appointment_id,patient_id,date,name,phone\nvisit-x,0098765,2026-10-22,Zoe Singular,{}\n"


def everything_stored():
    stored = str([list(model.objects.values()) for model in apps.get_models()])
    return re.sub(r"<memory at \w+>", "", stored)  # PostgreSQL's blobs print an address, new on each reading


@pytest.fixture
def called(trained, signed_in):
    """A patient whose phone has changed once, and who asked not to be called again."""
    trained.load(ROW.format("3035550142"))
    trained.load(ROW.format("3035550143"))
    trained.work()
    patient = Patient.objects.get(code="0098765")
    call = {"token": "1" * 32, "outcome": "do_not_call", "number": "+13035550143", "note": "Moved to Elsewhere"}
    signed_in("agent").post("/calls/record/", call | {"about": f"{patient.appointments.get().pk} {cast.TOMORROW}"})
    return patient


def state_of(noshow, patient_id):
    return noshow.table("call_list", "--all").set_index("patient_id")["state"][patient_id]


def test_one_patients_data_is_exported_whole(called, signed_in):
    held = json.loads(signed_in("administrator").post("/patients/", {"code": "0098765"}).content)
    assert (held["patient"]["name"], held["calls"][0]["note"]) == ("Zoe Singular", "Moved to Elsewhere")
    assert [len(held[name]) for name in ("appointments", "predictions", "restrictions")] == [1, 1, 1]
    assert {"username": "agent", "action": "recorded a call"}.items() <= held["seen_or_changed_by"][0].items()


def test_the_audit_log_finds_a_patient_by_their_whole_number(db):
    for detail, numbers in {"alone": [12], "among others": [1, 12, 300], "longer": [112, 120], "nobody": []}.items():
        audit.record(None, "searched", detail, numbers)
    assert [entry.detail for entry in audit.entries_about(12)] == ["alone", "among others"]


@pytest.mark.parametrize("written_as", ["0098765", "98765.0"])
def test_an_erased_patient_leaves_no_trace_yet_cannot_be_listed_again(trained, called, signed_in, written_as):
    signed_in("administrator").post("/patients/", {"code": "0098765", "erase": ""})
    assert not [
        trace
        for trace in ("'0098765'", "Singular", "303555014", "Elsewhere", "visit-x")
        if trace in everything_stored()
    ]
    trained.load(ROW.format("3035550143").replace("0098765", written_as))
    assert state_of(trained, written_as.removesuffix(".0")) == "opted_out"


def test_stays_and_emergency_care_are_exported_and_erased_too(noshow, signed_in):
    files = {
        "admissions": "admission_id,patient_id,admitted_on\nstay-x,0098765,2026-10-01\n",
        "emergency_visits": "visit_id,patient_id,date\nvisit-x,0098765,2026-10-01\n",
        "patient_years": "row_id,patient_id,year\nyear-x,0098765,2026\n",
    }
    for kind, rows in files.items():
        noshow.load(rows, kind=kind)
    administrator = signed_in("administrator")
    held = json.loads(administrator.post("/patients/", {"code": "0098765"}).content)
    assert [held[kind][0]["code"] for kind in files] == (codes := ["stay-x", "visit-x", "year-x"])
    administrator.post("/patients/", {"code": "0098765", "erase": ""})
    assert not [trace for trace in ("'0098765'", *codes) if trace in everything_stored()]


def test_contact_details_go_once_no_appointment_needs_them_and_the_opt_out_stays(trained, called, clock):
    trained.load("patient_id,date,name\nkept,2027-12-01,Leo Later\n")
    appointments = len(trained.stored("date"))
    clock.shift(timedelta(179))
    delete_what_is_due(None)
    assert Patient.objects.get(pk=called.pk).name == "Zoe Singular"
    clock.shift(timedelta(3))
    delete_what_is_due(None)
    assert not [trace for trace in ("Singular", "303555014", "Elsewhere") if trace in everything_stored()]
    assert list(Patient.objects.exclude(name=None).values_list("name", flat=True)) == ["Leo Later"]
    assert (len(trained.stored("date")), Call.objects.count()) == (appointments, 1)
    trained.load(ROW.format("3035550143").replace("visit-x", "visit-y").replace("2026-10-22", "2027-04-22"))
    assert state_of(trained, "0098765") == "opted_out"


def test_a_file_left_waiting_and_the_means_to_undo_go_after_a_week(noshow, signed_in, clock):
    noshow.load(ROW.format(""))
    signed_in("agent").post("/uploads/", {"file": SimpleUploadedFile("odd.csv", b"Who,When\nZoe Waiting,soon\n")})
    noshow.work()
    for days, chunks in ((6, 1), (2, 0)):
        clock.shift(timedelta(days))
        delete_what_is_due(None)
        assert UploadChunk.objects.count() == chunks
    assert "Waiting" not in str(list(Upload.objects.values()))
    with pytest.raises(CommandError, match="too old to be undone"):
        noshow("undo_import")


def test_the_log_of_a_fault_has_its_traceback_but_not_its_text(noshow, signed_in, monkeypatch, caplog):
    monkeypatch.setattr("scheduling.importing.store", lambda upload, reading, *rest: int(reading.rows["name"].iloc[0]))
    signed_in("agent").post("/uploads/", {"file": SimpleUploadedFile("day.csv", ROW.format("").encode())})
    noshow.work()
    logged = logging.getLogger().handlers[0].format(logging.makeLogRecord(vars(caplog.records[0]) | {"exc_text": None}))
    assert "ValueError" in logged
    assert "importing.py" in logged
    assert "Singular" not in logged + Upload.objects.get().failure

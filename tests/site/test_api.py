import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from api.models import Token
from api.schemas import AppointmentIn
from api.urls import api as ninja
from hospital.models import User
from outreach.models import Call
from scheduling.kinds import KINDS
from scheduling.models import Appointment, Restriction
from tests import cast

PATIENT = {
    "resourceType": "Patient",
    "id": "p1",
    "identifier": [{"value": "other"}, {"type": {"coding": [{"code": "MR"}]}, "value": "0071"}],
    "name": [{"use": "old", "text": "Former"}, {"use": "official", "given": ["Ana"], "family": "Prueba"}],
    "telecom": [
        {"system": "phone", "value": "+13035550101"},
        {"system": "phone", "use": "old", "value": "+13035550102"},
    ],
    "gender": "female",
    "birthDate": "1990-02-03",
}
APPOINTMENT = {
    "resourceType": "Appointment",
    "id": "a1",
    "status": "noshow",
    "start": "2026-10-20T12:30:00Z",
    "created": "2026-09-01",
    "minutesDuration": 20,
    "specialty": [{"coding": [{"code": "394579002", "display": "Cardiology"}]}],
    "participant": [
        {"actor": {"reference": "Practitioner/7", "display": "Team 1"}},
        {"actor": {"reference": "Patient/p1"}},
    ],
}


@pytest.fixture
def api(noshow):
    client = Client(headers={"Authorization": f"Bearer {Token.make(User.objects.set_up('feed', 'manager', None))}"})
    client.send = lambda path, body: client.post(f"/api/v1/{path}", body, content_type="application/json")

    def result(answer):
        assert answer.status_code == 202, answer.text
        noshow.work()
        upload = answer.json()[-1] if isinstance(answer.json(), list) else answer.json()
        return client.get(f"/api/v1/uploads/{upload['id']}").json()

    client.result = result
    return client


def bundle(*resources):
    return {"resourceType": "Bundle", "type": "collection", "entry": [{"resource": one} for one in resources]}


def test_the_schema_has_the_canonical_columns():
    assert set(AppointmentIn.model_fields) == set(KINDS["appointments"].columns)


def test_a_file_goes_through_the_importer_and_a_bad_one_gives_its_cause(noshow, api):
    def send(text):
        return api.result(api.post("/api/v1/uploads", {"file": SimpleUploadedFile("day.csv", text.encode())}))

    assert send("Ficha;Fecha\n0071;24/09/2026\n")["added"] == 1
    refused = send("Ficha;Fecha\n0072;someday\n")
    assert (refused["state"], refused["problems"][0]["row"]) == ("refused", 2)
    assert "column “Fecha”: not a date" in refused["cause"]
    assert noshow.stored("patient_id") == ["0071"]


def test_single_appointments_can_move_back_and_forth_and_say_nothing_of_the_others(noshow, api):
    noshow.load("appointment_id,patient_id,date\nother,2,2026-10-22\n")
    for day in ("2026-10-22", "2026-10-29", "2026-10-22"):
        api.result(
            api.send(
                "appointments",
                {"appointments": [{"appointment_id": "a", "patient_id": "007", "date": day, "name": "=1+1", "age": 4}]},
            )
        )
        assert Appointment.objects.values_list("patient__code", "patient__name", "age").get(code="a", date=day) == (
            "007",
            "=1+1",
            4,
        )
    assert set(Appointment.objects.values_list("presence", flat=True)) == {"listed"}


def test_a_fhir_bundle_becomes_appointments_in_the_sites_own_time(noshow, api):
    noshow("configure", "--time-zone", "America/Santiago")
    dead = {
        "resourceType": "Patient",
        "id": "p2",
        "identifier": [{"value": "0072"}],
        "deceasedDateTime": "2026-10-01T03:00:00Z",
    }
    assert (
        api.result(api.send("fhir", bundle(APPOINTMENT, PATIENT, dead, {"resourceType": "Slot", "status": 3})))["added"]
        == 1
    )
    columns = (
        "appointment_id",
        "patient_id",
        "date",
        "time",
        "status",
        "specialty",
        "provider",
        "name",
        "phone",
        "sex",
    )
    expected = (
        "a1",
        "0071",
        "2026-10-20",
        "09:30",
        "no_show",
        "Cardiology",
        "Team 1",
        "Ana Prueba",
        "+13035550101",
        "F",
    )
    assert noshow.stored(*columns) == [expected]
    assert Restriction.objects.values_list("patient__code", "reason").get() == ("0072", "deceased")


def test_a_fhir_appointment_that_is_malformed_or_has_no_patient_is_not_passed_over(api):
    assert api.send("fhir", bundle(APPOINTMENT | {"start": ["2026"]}, PATIENT)).status_code == 422
    assert "“patient_id”: empty" in api.result(api.send("fhir", bundle(APPOINTMENT)))["cause"]


def test_the_list_comes_in_pages_and_a_call_takes_its_patient_off_it(trained, api):
    trained.load(schedule := cast.schedule())
    assert (api.get("/api/v1/list").status_code, api.get("/api/v1/list")["Retry-After"]) == (202, "1")
    expected = trained.table("call_list")["appointment_id"].tolist()
    pages = [api.get("/api/v1/list", {"limit": 5, "offset": start}).json() for start in range(0, len(expected), 5)]
    assert [item["appointment_id"] for page in pages for item in page["items"]] == expected
    risks = api.get("/api/v1/predictions", {"date": cast.TOMORROW}).json()
    assert (risks["count"], {one["appointment_id"] for one in risks["items"] if one["flagged"]}) == (
        len(schedule),
        set(expected),
    )

    call = {"appointment_id": expected[0], "outcome": "confirmed", "call_id": str(uuid.uuid4())}
    assert [api.send("calls", call).status_code for _ in range(2)] == [201, 201]
    for other in ({"appointment_id": expected[1]}, {"outcome": "cancels"}):
        assert api.send("calls", call | other).status_code == 409
    assert (Call.objects.get().author.username, api.get("/api/v1/list", {"limit": 5, "offset": 5}).json()) == (
        "feed",
        pages[1],
    )
    assert [item["appointment_id"] for item in api.get("/api/v1/list").json()["items"]] == expected[1:]
    assert f"noshow_calls_due {len(expected) - 1}.0" in api.get("/metrics").text


def test_a_token_for_the_metrics_opens_nothing_else(noshow, api):
    headers = {"Authorization": f"Bearer {noshow('api_token', 'feed', '--metrics-only').strip()}"}
    paths = ("/metrics", "/api/v1/list", "/api/v1/uploads/1")
    assert [Client().get(path, headers=headers).status_code for path in paths] == [200, 403, 403]


def test_a_token_is_limited_in_rate_and_can_be_revoked(noshow, api, monkeypatch):
    monkeypatch.setattr(ninja.throttle[0], "num_requests", 3)
    monkeypatch.setattr(ninja.throttle[0], "cache_format", f"{uuid.uuid4()} %(ident)s".replace(" ", ""))
    assert [api.get("/api/v1/uploads/1").status_code for _ in range(4)] == [404, 404, 404, 429]
    noshow("api_token", "feed", "--revoke")
    assert api.get("/api/v1/uploads/1").status_code == 401


def test_schemathesis_finds_nothing_wrong(site, trained_backup):
    site.start_as(trained_backup)
    site.environment["NOSHOW_API_RATE"] = "100000/min"
    site.serve()
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
    )
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{site.url}/api/v1/openapi.json",
        "--checks",
        checks,
    ]
    command += [
        "--header",
        f"Authorization: {site.api().headers['Authorization']}",
        "--seed",
        "1",
        "--max-examples",
        "15",
    ]
    result = subprocess.run(
        [*command, "--phases", "examples,fuzzing", "--suppress-health-check", "all"],
        cwd=site.folder,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
    assert "ERROR" not in site.log()

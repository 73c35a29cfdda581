import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from scheduling.models import Appointment, Upload, UploadChunk

CODED = """Hospital Number,Appointment Date,Attendance Status,Patient Name,Ward
0071,04/09/2026,5,Ana Prueba,Ana's bed
0072,05/09/2026,3,Leo Prueba,B
"""
DAY = "patient_id,date,name\n1,2026-10-22,Ana Prueba\n2,2026-10-22,Leo Prueba\n"


class Uploader:
    def __init__(self, client, noshow):
        self.client, self.noshow = client, noshow

    def send(self, content, name="export_2026.csv"):
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        return self._after(self.client.post("/uploads/", {"file": file}))

    def answer(self, button="import", **by_label):
        form = self.page.context["form"]
        data = {field.name: by_label.get(field.label, by_label.get(field.name, field.value())) or "" for field in form}
        return self._after(self.client.post(self.address, data | {button: ""}))

    def press(self, button):
        return self._after(self.client.post(f"{self.address}act/", {button: ""}))

    def _after(self, response):
        self.noshow.work()
        self.address = Upload.objects.latest("pk").get_absolute_url()
        self.page = self.client.get(response.url, follow=True)
        return self.page.text


@pytest.fixture
def uploader(noshow, signed_in):
    return lambda role="agent": Uploader(signed_in(role), noshow)


def test_questions_are_answered_in_a_preview_and_tomorrows_file_goes_straight_in(noshow, uploader):
    agent = uploader()
    page = agent.send(CODED)
    assert "unknown statuses" in page
    assert "could be swapped" in page
    assert "4 Sep 2026" in agent.answer("check", **{"5": "attended", "3": "no_show", "dates": "dmy", "Ward": "area"})
    assert noshow.stored("date") == []
    assert "Imported" in agent.answer()
    assert "Read with the profile “export”" in agent.send(CODED.replace("/09/", "/10/"))
    assert noshow.stored("date", "status", "area")[1::2] == [
        ("2026-09-05", "no_show", "B"),
        ("2026-10-05", "no_show", "B"),
    ]
    assert not UploadChunk.objects.exists()
    assert "“7”" in agent.send(CODED.replace(",5,", ",7,"))


def test_a_bad_row_is_named_and_the_user_may_go_on_without_it(noshow, uploader):
    agent = uploader()
    assert "Not a date" in agent.send(DAY + "3,someday,\n")
    assert "4,date,not a date" in agent.client.get(f"{agent.address}problems.csv").text
    assert "Nothing has been imported yet" in agent.answer()
    agent.answer(skip_bad_rows="on")
    assert noshow.stored("patient_id") == ["1", "2"]


def test_a_file_that_cannot_be_read_gets_its_cause_and_is_not_kept(uploader):
    assert "This is a PDF" in uploader().send(b"%PDF-1.4", "schedule.xlsx")
    assert not UploadChunk.objects.exists()


def test_the_user_is_asked_about_missing_appointments_and_can_undo_it_all(noshow, uploader):
    agent = uploader()
    agent.send(DAY)
    assert agent.page.request["PATH_INFO"] == "/lists/"
    page = agent.send(DAY.replace("2,2026-10-22,Leo Prueba\n", ""))
    assert "Were these appointments withdrawn?" in page
    assert "Leo Prueba" in page
    agent.press("withdraw")
    assert noshow.stored("status") == ["booked", "cancelled"]
    assert "Undone" in agent.press("undo")
    assert list(Appointment.objects.values_list("status", "presence").distinct()) == [("booked", "listed")]


def test_only_the_latest_import_can_be_undone(noshow, uploader):
    agent = uploader()
    agent.send(DAY)
    noshow.load(DAY.replace("22", "23"))
    assert "Only the latest import" in agent.press("undo")
    assert len(noshow.stored("date")) == 4


def test_an_analyst_sees_no_name_in_a_preview_however_it_is_mapped(uploader):
    analyst = uploader("analyst")
    assert "0071" in (page := analyst.send(CODED))
    assert "Ana" not in page
    for field in ("area", "status", "patient_id"):
        form = {"column_0": "patient_id", "column_1": "date", "column_3": field, "check": ""}
        assert "Prueba" not in analyst.client.post(analyst.address, form, follow=True).text
        assert Upload.objects.get().state == "preview"
    agent = uploader()
    agent.send(CODED)
    assert analyst.client.get(agent.address).status_code == 403


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_template_has_the_canonical_columns(uploader, ending):
    agent = uploader()
    template = agent.client.get(f"/uploads/template.{ending}").content
    assert "has column names but no rows" in agent.send(template)

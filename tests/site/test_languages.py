import ast
import gettext
import shutil

import polib
import pytest

from hospital import audit
from hospital.audit_actions import ACTIONS
from tests.live_site import CHECKOUT, LiveSite

CATALOGUE = "noshow_site/locale/es/LC_MESSAGES/django.po"


def test_every_message_has_spanish_and_the_compiled_catalogue_has_them_all():
    catalogue = polib.pofile(CHECKOUT / CATALOGUE)
    assert [entry.msgid for entry in catalogue if not entry.translated()] == []
    with (CHECKOUT / CATALOGUE).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    singular = [entry for entry in catalogue if not (entry.msgid_plural or entry.msgctxt)]
    assert [compiled.gettext(entry.msgid) for entry in singular] == [entry.msgstr for entry in singular]


@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")
def test_the_catalogue_has_every_message_in_the_code(tmp_path):
    shutil.copytree(CHECKOUT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "tests", "docs", "__pycache__"))
    site = LiveSite(tmp_path / "copy")
    site.command[1] = site.folder / "manage.py"
    site.run("makemessages", "--locale", "es", "--no-obsolete")
    assert {entry.msgid for entry in polib.pofile(site.folder / CATALOGUE)} == {
        entry.msgid for entry in polib.pofile(CHECKOUT / CATALOGUE)
    }


def test_every_action_that_the_code_records_can_be_shown_in_spanish():
    recorded = [
        call.args[1]
        for package in CHECKOUT.glob("*/__init__.py")
        for path in package.parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text()))
        if isinstance(call, ast.Call) and ast.unparse(call.func) == "audit.record"
    ]
    branches = [
        one for said in recorded for one in ((said.body, said.orelse) if isinstance(said, ast.IfExp) else [said])
    ]
    written = {one.value for one in branches if isinstance(one, ast.Constant)}
    assert (len(written) > 40, written - set(ACTIONS)) == (True, set())


def test_the_admin_names_countries_and_actions_in_spanish(signed_in):
    administrator = signed_in("administrator")
    administrator.post("/language/", {"language": "es"})
    audit.record(None, "made a backup")
    assert ">Alemania<" in administrator.get("/admin/hospital/site/1/change/").text
    assert '"field-what">hizo una copia' in administrator.get("/admin/hospital/auditentry/?action=made+a+backup").text
    audit.record(None, "recorded a call", "no_answer")
    audit.record(None, "exported predictions", "32 rows")
    audit.record(None, "made a model live", "no_show 2")
    page = administrator.get("/admin/hospital/auditentry/").text
    assert all(f">{words}<" in page for words in ("No contesta", "32 filas", "Inasistencias 2", "(el servidor)"))


def test_spanish_months_have_no_capital(noshow, signed_in):
    noshow.load("patient_id,date,birth_date\n7,2026-11-10,1980-01-31\n")
    agent = signed_in("agent")
    agent.post("/language/", {"language": "es"})
    assert ">31 ene 1980<" in agent.post("/calls/search/", {"text": "7"}).text

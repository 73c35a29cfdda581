import gettext
import shutil

import polib
import pytest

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

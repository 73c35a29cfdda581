"""What the audit log can say. It is stored in English, and shown in the reader's language."""

import re
from typing import Any

from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

# The words for a detail, with %s for its number. Apps add the codes that they own.
DETAILS: dict[str, Any] = {
    "upload %s": _("upload %s"),
    "training %s": _("training %s"),
    "%s rows": _("%s rows"),
    "%s patients": _("%s patients"),
}
REWORDED = {"changed trainingsettings": _("changed the training settings")}
ACTIONS = (
    gettext_noop("added a listing"),
    gettext_noop("added closure"),
    gettext_noop("added user"),
    gettext_noop("allowed calls again"),
    gettext_noop("cancelled training"),
    gettext_noop("changed a patient's messages"),
    gettext_noop("changed closure"),
    gettext_noop("changed profile"),
    gettext_noop("changed site"),
    gettext_noop("changed the list settings"),
    gettext_noop("changed the message settings"),
    gettext_noop("changed the wording of messages"),
    *REWORDED,
    gettext_noop("changed user"),
    gettext_noop("corrected a call"),
    gettext_noop("corrected contact details"),
    gettext_noop("deleted closure"),
    gettext_noop("deleted contact details"),
    gettext_noop("deleted profile"),
    gettext_noop("ended a trial"),
    gettext_noop("erased a patient"),
    gettext_noop("exported a list"),
    gettext_noop("exported a patient's data"),
    gettext_noop("exported a watch list"),
    gettext_noop("exported every record"),
    gettext_noop("exported predictions"),
    gettext_noop("handled a request"),
    gettext_noop("imported a file"),
    gettext_noop("kept missing appointments"),
    gettext_noop("made a backup"),
    gettext_noop("made a model live"),
    gettext_noop("made an API token"),
    gettext_noop("offered a slot"),
    gettext_noop("paused messages"),
    gettext_noop("recorded a call"),
    gettext_noop("removed a listing"),
    gettext_noop("reopened a case"),
    gettext_noop("reopened a request"),
    gettext_noop("restored a backup"),
    gettext_noop("reviewed a case"),
    gettext_noop("revoked API tokens"),
    gettext_noop("saw a card"),
    gettext_noop("saw a file's preview"),
    gettext_noop("saw a list"),
    gettext_noop("saw a patient's best times"),
    gettext_noop("saw a watch list"),
    gettext_noop("saw messages"),
    gettext_noop("saw missing appointments"),
    gettext_noop("saw the arrivals"),
    gettext_noop("saw the requests"),
    gettext_noop("searched"),
    gettext_noop("set a password"),
    gettext_noop("started a trial"),
    gettext_noop("started messages"),
    gettext_noop("started training"),
    gettext_noop("stopped calls"),
    gettext_noop("took a patient's answer"),
    gettext_noop("took back an offer"),
    gettext_noop("tried a channel"),
    gettext_noop("undid an import"),
    gettext_noop("withdrew missing appointments"),
)


def in_words(action: str) -> str:
    return str(REWORDED.get(action) or gettext(action))


def detail_in_words(detail: str) -> str:
    if (number := re.search(r"\d+", detail)) and (words := DETAILS.get(detail.replace(number[0], "%s"))):
        return str(words) % number[0]
    return str(DETAILS.get(detail, detail))

"""Find a patient who rings back."""

import re

from hospital.models import User
from hospital.text import fold
from outreach.calls.card import coming, reachable
from outreach.lists.days import Days
from scheduling.models import Patient
from scheduling.storing.patients import patients_with_id

MOST_FOUND, SHORTEST_PHONE = 25, 6


def search(text: str, agent: User) -> list[Patient]:
    """Anybody by their id; by name or phone, those with an appointment to come."""
    by_id = patients_with_id(text)
    found = [patient.pk for patient in by_id if reachable(agent).filter(patient=patient).exists()]
    words, digits = fold(text).split(), re.sub(r"\D", "", text).lstrip("0")
    is_phone = len(digits) >= SHORTEST_PHONE and all(word.isdigit() for word in words)
    expected = Patient.objects.filter(pk__in=coming(agent, Days.now()).values("patient")).order_by("pk")
    # In Python, because the two databases fold accents differently.
    for pk, code, *details in (
        expected.values_list("pk", "code", "name", "corrected_name", "phone", "corrected_phone") if words else ()
    ):
        if is_phone:
            matches = any(digits in re.sub(r"[^\d/]", "", phone or "") for phone in details[2:])
        else:
            name = fold(" ".join(filter(None, details[:2])))
            matches = all(word in name for word in words)
        if matches or code.lstrip("0") == text.strip().lstrip("0"):
            found.append(pk)
    patients = Patient.objects.in_bulk(shown := list(dict.fromkeys(found))[:MOST_FOUND])
    return [patients[pk] for pk in shown]

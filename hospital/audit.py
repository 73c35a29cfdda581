"""Who saw, exported or changed what. Call it in the transaction of the change: signals would miss bulk writes."""

import getpass
from collections.abc import Iterable

from hospital.models import AuditEntry, User


def record(user: User | None, action: str, detail: str = "", patients: Iterable[int] = ()) -> None:
    """Without a user it was a command or the site itself. `detail` must not identify a patient."""
    numbers = " ".join(map(str, sorted(set(patients))))
    username = user.username if user else f"({getpass.getuser()} on the server)"
    AuditEntry.objects.create(username=username, action=action, detail=detail, patients=numbers and f" {numbers} ")

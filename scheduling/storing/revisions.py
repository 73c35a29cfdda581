from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from jobs import queue
from scheduling.apps import RECORDS_CHANGED
from scheduling.models import Revision


class RecordsChangedError(Exception):
    """Somebody else changed the records first, so the work has to be planned again."""


@contextmanager
def next_revision(planned_from: int | None = None) -> Iterator[int]:
    """The transaction in which records change. Only one runs at a time."""
    with transaction.atomic():
        revision = Revision.objects.select_for_update().get_or_create(pk=1)[0]
        if planned_from not in (None, revision.number):
            raise RecordsChangedError
        revision.number += 1
        revision.save()
        yield revision.number
        queue.announce(RECORDS_CHANGED)

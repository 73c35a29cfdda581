"""The largest files that are read. Past these, a file is refused as soon as that is known."""

from django.utils.translation import gettext as _

from hospital.errors import UserError
from hospital.formats import count

MEGABYTE = 2**20
MOST_BYTES = 1024 * MEGABYTE
MOST_ROWS = 5_000_000
MOST_COLUMNS = 500
MOST_CELLS = 100_000_000


def check_bytes(size: int) -> None:
    if size > MOST_BYTES:
        raise UserError(_("The file is larger than %s MB. Split it by dates.") % count(MOST_BYTES // MEGABYTE))
    if not size:
        raise UserError(_("The file is empty."))


def check_shape(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise UserError(_("The file has more than %s columns. Leave out those that are not needed.") % MOST_COLUMNS)
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise UserError(
            _("The file has more than %(rows)s rows or %(cells)s cells. Split it by dates.")
            % {"rows": count(MOST_ROWS), "cells": count(MOST_CELLS)}
        )

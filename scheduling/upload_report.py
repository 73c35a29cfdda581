"""What is kept on an upload to tell the user how it was understood and what it did."""

import gzip
import io
from dataclasses import asdict
from typing import Any

from django.utils.translation import gettext as _

from scheduling.files import writing
from scheduling.kinds import KINDS
from scheduling.models import Upload
from scheduling.reading.choices import IGNORE
from scheduling.reading.layout import header_meanings
from scheduling.reading.problems import Effect, describe
from scheduling.reading.reader import Reading

SHOWN_PROBLEMS, SHOWN_ROWS = 20, 8


def fill_in_report(upload: Upload, reading: Reading, counts: dict[str, Any]) -> None:
    problems = reading.problems.table()
    effects = {
        Effect.UNUSABLE.value: _("The row cannot be used"),
        Effect.ODD.value: _("The row is kept"),
        Effect.LEFT_OUT.value: _("The row is left out"),
    }
    worded = problems.assign(effect=problems["effect"].map(effects))
    upload.report = {
        **counts,
        **{effect.value: len(reading.problems.rows(effect)) for effect in Effect},
        "problem_count": len(problems),
        "problems": worded.head(SHOWN_PROBLEMS).to_dict("records"),
        "ignored_columns": [header for header, field in reading.mapping.items() if field == IGNORE],
    }
    text = io.BytesIO()
    writing.write([worded], text, "csv")
    upload.problems = gzip.compress(text.getvalue(), compresslevel=1)


def preview(upload: Upload, reading: Reading) -> dict[str, Any]:
    head = reading.rows.head(SHOWN_ROWS)
    fields = [name for name in KINDS[upload.kind].columns if name in head and head[name].notna().any()]
    return {
        "questions": [asdict(question) for question in reading.questions],
        "sheets": reading.sheets,
        "sheet": reading.sheet,
        # Lists, because PostgreSQL reorders the keys of a JSON object.
        "columns": [[header, field, reading.samples[header]] for header, field in reading.mapping.items()],
        "identifying": [
            header for header in reading.mapping if {"name", "phone", "email"} & set(header_meanings(header))
        ],
        "statuses": list(reading.statuses.items()),
        "date_order": reading.date_order,
        "usable": len(reading.rows),
        "fields": fields,
        "rows": [
            [row, *values]
            for row, *values in head[fields].astype(object).where(head[fields].notna(), None).itertuples()
        ],
    }


def why_not_imported(upload: Upload) -> dict[str, str]:
    """The causes, by what they are about. Unusable rows count only once nothing else is in doubt."""
    causes: dict[str, str] = {}
    for question in (upload.preview or {})["questions"]:
        causes[question["about"]] = f"{causes.get(question['about'], '')} {question['text']}".strip()
    if not causes and upload.report["unusable"]:
        count = _("Rows that cannot be used: %s.") % upload.report["unusable"]
        causes["rows"] = f"{describe(upload.report['problems'][0])} {count}"
    return causes

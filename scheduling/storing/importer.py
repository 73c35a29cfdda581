"""Store what a file says: all of it, or none."""

import json
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from django.db import IntegrityError
from django.db.models import Min
from django.utils.translation import gettext as _

from hospital import audit
from scheduling.consent import Consent
from scheduling.frames import dtype_of, read_rows
from scheduling.kinds import KINDS, Kind
from scheduling.models import Revision, Upload
from scheduling.reading.problems import Effect
from scheduling.reading.reader import Progress, Reading
from scheduling.storing import matching
from scheduling.storing.patients import Patients
from scheduling.storing.revisions import RecordsChangedError, next_revision
from scheduling.storing.specialties import specialty_ids
from scheduling.storing.staging import BATCH_ROWS, Staging, staging
from scheduling.upload_report import fill_in_report


class UnusableRowsError(Exception):
    """The reading's problems say which."""


def store(upload: Upload, reading: Reading, progress: Progress, consent: Consent) -> None:
    upload.fingerprint = _fingerprint(reading.rows)
    while True:
        planned_from = Revision.current().number
        try:
            with staging() as staged:
                progress(0.65, _("Comparing with what is stored"))
                counts = _stage(upload, reading, staged, progress, consent)
                fill_in_report(upload, reading, counts)
                progress(0.9, _("Saving"))
                with next_revision(planned_from) as revision:
                    if Upload.objects.filter(pk=upload.pk, state=Upload.State.READING).exists():
                        staged.publish()
                        upload.state, upload.revision, upload.preview = Upload.State.IMPORTED, revision, None
                        upload.save()
                        upload.chunks.all().delete()
                        audit.record(upload.author, "imported a file", upload.batch)
            return
        except (RecordsChangedError, IntegrityError, KeyError):
            if Revision.current().number == planned_from:
                raise


def stage_values(upload: Upload, ids: list[int], staged: Staging, values: dict[str, str]) -> None:
    """For records that the file does not have."""
    model = KINDS[upload.kind].model
    before = read_rows(model, pd.Series(ids, dtype="Int64"))
    staged.change(model, before, before.assign(**values), upload.pk)


def _stage(upload: Upload, reading: Reading, staged: Staging, progress: Progress, consent: Consent) -> dict[str, Any]:
    kind, rows = KINDS[upload.kind], reading.rows
    _stop_unless_usable(reading, consent, len(rows))
    patients = Patients(rows)
    given, stored = _matched(kind, rows, patients, staged)
    # A file with unusable rows may well hold the appointments that seem to be missing.
    all_usable = not len(reading.problems.rows(Effect.UNUSABLE))

    if (mistaken := matching.belongs_to_another(stored, given)).any():
        cause = _("this id belongs to another patient's record")
        reading.problems.add(Effect.UNUSABLE, given.index[mistaken], reading.header_of(kind.id_field), cause)
        given, rows, all_usable = given[~mistaken], rows[~mistaken], False
        _stop_unless_usable(reading, consent, len(rows))

    is_repeat, is_outdated = _earlier_copies(upload) if consent.is_whole_file else (False, False)
    withdraw = (consent.to_withdraw_missing and not is_outdated) or (consent.is_whole_file and kind.is_census(rows))
    missing = kind.find_missing(stored, given) if withdraw or (consent.is_whole_file and not is_repeat) else []
    withdraw = withdraw and all_usable
    del stored

    changed_patients = patients.stage(rows, staged, upload.pk, only_fill_gaps=is_repeat)
    counts = _stage_records(kind, given, rows, staged, upload, changed_patients, is_repeat, progress)
    stage_values(upload, missing, staged, kind.when_missing(withdraw))
    return {
        **counts,
        "withdrawn": len(missing) if withdraw else 0,
        "missing": [] if withdraw or kind.is_census(rows) else missing,
        "is_repeat": is_repeat,
        **kind.summary(given),
    }


def _matched(kind: Kind, rows: pd.DataFrame, patients: Patients, staged: Staging) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows as records, with the `id` of each that is already stored, and the stored ones that were candidates."""
    specialties = specialty_ids(rows.get("specialty", pd.Series(index=rows.index, dtype="str")), staged)
    linked = rows.rename(columns={kind.id_field: "code"}).assign(patient_id=patients.ids, specialty_id=specialties)
    given = _as_stored(kind, linked)
    stored = matching.stored_nearby(kind, given)
    given["code"] = kind.own_ids(stored, given.assign(code=matching.with_zeros(stored, given)))
    given["id"] = matching.match(kind, stored, given)
    return given, stored


def _earlier_copies(upload: Upload) -> tuple[bool, bool]:
    """Whether these rows were imported before, and whether other rows came since, which they must not overwrite."""
    imported = Upload.objects.filter(state=Upload.State.IMPORTED, kind=upload.kind)
    first_copy = imported.filter(fingerprint=upload.fingerprint).aggregate(first=Min("revision"))["first"]
    if first_copy is None:
        return False, False
    return True, imported.filter(revision__gt=first_copy).exclude(fingerprint=upload.fingerprint).exists()


def _stop_unless_usable(reading: Reading, consent: Consent, usable: int) -> None:
    if not usable or (not consent.to_skip_bad_rows and len(reading.problems.rows(Effect.UNUSABLE))):
        raise UnusableRowsError


def _as_stored(kind: Kind, rows: pd.DataFrame) -> pd.DataFrame:
    """In the model's columns and types, unknown where the file has no such column."""
    types = {field.attname: dtype_of(field) for field in kind.model._meta.concrete_fields}
    return pd.DataFrame(
        {
            name: rows[name].astype(dtype) if name in rows else pd.Series(index=rows.index, dtype=dtype)
            for name, dtype in types.items()
        },
        copy=False,
    )


def _stage_records(
    kind: Kind,
    given: pd.DataFrame,
    rows: pd.DataFrame,
    staged: Staging,
    upload: Upload,
    changed_patients: set[int],
    is_repeat: bool,
    progress: Progress,
) -> Counter[str]:
    unnamed = given["id"].isna() & given["code"].isna()
    if unnamed.any():
        names = rows.loc[unnamed, rows.columns.intersection(["patient_id", "date", "time", "specialty"])].dropna(
            axis=1, how="all"
        )
        given = given.assign(code=given["code"].fillna(matching.made_up_ids(kind, names[sorted(names.columns)])))
    counts = Counter(added=0, updated=0, unchanged=0)
    for start in range(0, len(given), BATCH_ROWS):
        progress(0.7 + 0.2 * start / len(given), "")
        batch = given.iloc[start : start + BATCH_ROWS]
        new, known = batch[batch["id"].isna()], batch[batch["id"].notna()]
        staged.insert(kind.model, new.drop(columns="id").fillna(kind.defaults).assign(added_by_id=upload.pk))
        counts["added"] += len(new)
        if not known.empty:
            before = read_rows(kind.model, known["id"])
            changed = staged.change(kind.model, before, _merged(kind, before, known, is_repeat), upload.pk)
            changed |= known["patient_id"].isin(changed_patients) if changed_patients else False
            counts.update(updated=int(changed.sum()), unchanged=int((~changed).sum()))
    return counts


def _merged(kind: Kind, stored: pd.DataFrame, given: pd.DataFrame, is_repeat: bool) -> pd.DataFrame:
    """An unknown value never erases a known one."""
    given = given.assign(code=given["code"].mask(given["code"].str.fullmatch(matching.MADE_UP_ID)))
    merged = kind.reconcile(stored, given, is_repeat).fillna(stored)
    if "extras" not in merged:
        return merged
    differing = stored["extras"].notna() & (merged["extras"] != stored["extras"])
    pairs = zip(stored["extras"][differing], merged["extras"][differing], strict=True)
    merged.loc[differing, "extras"] = pd.array([_merged_extras(old, new) for old, new in pairs], "str")
    return merged


def _merged_extras(stored: str, given: str) -> str:
    merged = json.loads(stored) | json.loads(given)
    return stored if merged == json.loads(stored) else json.dumps(merged)


def _fingerprint(rows: pd.DataFrame) -> str:
    """The same for the same rows, in whatever format and order they come."""
    said = rows.drop(columns="from_number_cell", errors="ignore")
    batches = (said.iloc[start : start + BATCH_ROWS][sorted(said.columns)] for start in range(0, len(said), BATCH_ROWS))
    total = sum(int(np.add.reduce(pd.util.hash_pandas_object(batch, index=False).to_numpy())) for batch in batches)
    return f"{len(rows)}-{total % 2**64:x}"

import pandas as pd
from django.utils.translation import gettext as _

from hospital.errors import UserError
from hospital.models import Specialty
from scheduling.reading.cells import each_distinct
from scheduling.storing.staging import Staging, new_ids

MOST_SPECIALTIES = 2_000


def specialty_ids(names: pd.Series, staged: Staging) -> pd.Series:
    """Each row's specialty, adding those that are new under their commonest spelling."""
    ids = dict(Specialty.objects.values_list("key", "id"))
    new: dict[str, str] = {}
    for name in names.value_counts().index:
        if Specialty.key_of(name) not in ids:
            new.setdefault(Specialty.key_of(name), name)
    if len(ids) + len(new) > MOST_SPECIALTIES:
        raise UserError(
            _("That would make more than %s specialties. Is the right column read as the specialty?") % MOST_SPECIALTIES
        )
    added = pd.DataFrame({"id": new_ids(Specialty, len(new)), "key": list(new), "name": list(new.values())})
    staged.insert(Specialty, added)
    ids |= zip(added["key"], added["id"], strict=True)
    return each_distinct(names, lambda name: ids[Specialty.key_of(name)], "Int64").values

import pandas as pd
import pytest

from prediction.calendar import WorkingDays
from prediction.features.appointments import appointment_features
from scheduling.history import appointments
from scheduling.models import Appointment, Contact
from tests import cast


@pytest.mark.parametrize("seed", range(3))
def test_a_list_is_scored_on_the_features_that_training_would_see(noshow, seed):
    rows = cast.history(1_500)

    def some(offset):
        return rows.sample(frac=0.2, random_state=10 * seed + offset).index

    rows.loc[some(0), "arrived_at"] = rows["date"] + " " + rows["arrived_at"]
    rows.loc[some(1), "booked_at"] = rows["booked_at"].str[:10]
    rows.loc[some(2), "specialty"] = 'Ear, nose and "throat"'
    for offset, name in enumerate(("time", "booked_at", "specialty", "provider"), 3):
        rows.loc[some(offset), name] = None
    noshow.load(rows)
    called = Appointment.objects.filter(code__in=rows["appointment_id"][some(7)].tolist())
    Contact.objects.bulk_create(Contact(appointment=one, date=one.date, reached=bool(one.pk % 3)) for one in called)
    asked = Appointment.objects.filter(code__in=rows["appointment_id"].sample(12, random_state=seed).tolist())

    def features(records):
        wanted = records.index.isin(list(asked.values_list("pk", flat=True)))
        return appointment_features(records, wanted, WorkingDays()).astype(object)

    in_training = features(appointments.records(Appointment.objects.all()))
    assert in_training["visits"].sum() > 12
    pd.testing.assert_frame_equal(features(appointments.around(asked)), in_training)

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hospital", "0002_position_and_weather"),
        ("scheduling", "0004_admission_status"),
    ]

    operations = [
        migrations.AlterField(
            model_name="appointment",
            name="patient",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="appointments",
                to="scheduling.patient",
            ),
        ),
        migrations.AddIndex(
            model_name="appointment",
            index=models.Index(
                fields=["patient", "date", "time", "status", "booked_at", "arrived_at", "specialty", "id"],
                name="appointments_by_patient",
            ),
        ),
    ]

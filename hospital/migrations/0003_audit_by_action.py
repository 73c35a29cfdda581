from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hospital", "0002_position_and_weather"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["action", "at"], name="audit_by_action"),
        ),
    ]

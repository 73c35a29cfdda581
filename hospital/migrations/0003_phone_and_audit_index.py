from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("hospital", "0002_position_and_weather"),
    ]

    operations = [
        migrations.AddField(
            model_name="site",
            name="phone",
            field=models.CharField(
                blank=True,
                help_text="Shown on the page that a message links to.",
                max_length=40,
                verbose_name="phone for patients",
            ),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["action", "at"], name="audit_by_action"),
        ),
    ]

"""Fill the demo site with a simulated hospital, and keep its schedule ahead of today."""

import tempfile
from datetime import date, timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Max
from tzlocal import get_localzone_name

from hospital import places
from hospital.models import Site, User
from hospital.roles import Role
from jobs.foreground import run_batch
from models_registry import versions
from noshow_site.data_folder import kept_secret
from noshow_site.demo.simulator import SimulatedHospital
from outreach.lists import freshness
from outreach.lists.days import Days
from scheduling.consent import Consent
from scheduling.files import writing
from scheduling.importing import import_file
from scheduling.models import Appointment, Upload
from scheduling.reading.reader import Progress
from training import runs

HOSPITAL = SimulatedHospital(patients=7_000)
ROLES = (Role.AGENT, Role.MANAGER, Role.ANALYST, Role.ADMINISTRATOR)
ROWS_A_DAY, DAYS_BACK, DAYS_AHEAD = 120, 365, 21


def password() -> str:
    return kept_secret("demo-password", length=9)


def prepare(progress: Progress) -> None:
    if not Site.objects.exists():
        zone = get_localzone_name()
        Site.objects.create(
            name="Simulated Hospital", country="US", time_zone=zone if zone in dict(places.time_zones()) else "UTC"
        )
    for role in set(ROLES) - set(User.objects.values_list("username", flat=True)):
        User.objects.set_up(role, role, password())
    days = Days.now()
    simulated = Appointment.objects.filter(added_by__file_name__startswith="simulated-")
    last = simulated.aggregate(last=Max("date"))["last"] or days.today - timedelta(DAYS_BACK)
    if last < days.today + timedelta(DAYS_AHEAD - 7):
        progress(0.1, "Simulating a hospital")
        _add_days(
            max(last + timedelta(1), days.today - timedelta(DAYS_BACK)), days.today + timedelta(DAYS_AHEAD), days.today
        )
    if not versions.live_version():
        progress(0.4, "Training its models")
        run_batch(runs.start().batch, helpers=1, preload="training.steps")
    progress(0.9, "Making the next working day's list")
    freshness.refresh(days.open)


def _add_days(first: date, last: date, today: date) -> None:
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        path = Path(folder, f"simulated-{first}.csv")
        writing.save([HOSPITAL.appointments(ROWS_A_DAY * (last - first).days, first, last, today)], path)
        upload = Upload.objects.create(kind="appointments", file_name=path.name)
        import_file(upload, path, Consent(to_mapping=True), lambda done, step: None)

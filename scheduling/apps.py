from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

RECORDS_CHANGED = "records changed"  # announced to jobs after every import or undo


class SchedulingConfig(AppConfig):
    name = "scheduling"
    verbose_name = _("Files")

    def ready(self) -> None:
        from scheduling import lookups  # noqa: F401

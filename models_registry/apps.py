from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

# Announced to jobs.
LIVE_MODEL_CHANGED = "live model changed"
MODEL_UNUSABLE = "model unusable"


class RegistryConfig(AppConfig):
    name = "models_registry"
    verbose_name = _("Models")

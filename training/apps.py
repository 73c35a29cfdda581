from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TrainingConfig(AppConfig):
    name = "training"
    verbose_name = _("Training")

    def ready(self) -> None:
        from jobs import queue, scheduler
        from models_registry.apps import MODEL_UNUSABLE

        queue.follow(scheduler.EACH_MINUTE, queue.Task("training.runs.start_if_due"))
        queue.follow(MODEL_UNUSABLE, queue.Task("training.runs.replace_unusable"))

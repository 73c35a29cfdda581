from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "noshow_site"

    def ready(self) -> None:
        from jobs import queue, scheduler

        queue.follow(scheduler.EACH_HOUR, queue.Task("noshow_site.privacy.retention.delete_what_is_due"))

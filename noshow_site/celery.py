from celery import Celery
from kombu.transport.virtual import Transport

# The embedded broker is polled, by default once a second, and refuses this as an option.
Transport.polling_interval = 0.1

app = Celery("noshow", include=["jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()

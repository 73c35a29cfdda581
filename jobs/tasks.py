from celery import shared_task

from jobs import runner


@shared_task(name="jobs.run")
def run(job_id: int) -> None:
    runner.run(job_id)

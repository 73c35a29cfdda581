"""Run a batch of jobs to its end without workers."""

import multiprocessing
import signal
import time
from collections.abc import Callable
from importlib import import_module

import django


def run_batch(batch: str, helpers: int = 0, preload: str = "", watch: Callable[[], None] = lambda: None) -> None:
    """`helpers` further processes take jobs too, having imported the module `preload`."""
    # Spawned, because OpenMP hangs in a forked process.
    spawn = multiprocessing.get_context("spawn")
    processes = [spawn.Process(target=_help, args=(batch, preload), daemon=True) for _ in range(helpers)]
    for process in processes:
        process.start()
    try:
        _work(batch, watch)
    finally:
        for process in processes:
            process.terminate()


def _help(batch: str, preload: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    django.setup()
    import_module(preload)
    _work(batch, lambda: None)


def _work(batch: str, watch: Callable[[], None]) -> None:
    # Models cannot be imported until a helper has set Django up.
    from jobs import queue, runner, scheduler
    from jobs.models import Job

    with queue.without_broker():
        while unfinished := list(Job.objects.filter(batch=batch, state__in=Job.UNFINISHED).order_by("pk")):
            watch()
            if not any(runner.run(job.pk) for job in unfinished if job.state == Job.State.QUEUED):
                scheduler.requeue_silent()
                time.sleep(0.05)

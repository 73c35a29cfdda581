"""The worker processes that `serve` keeps running."""

import os
import subprocess
import sys

from django.conf import settings


class Worker:
    def __init__(self, queue: str) -> None:
        self.queue = queue
        self.process = self._start()

    def restart_if_dead(self) -> None:
        if self.process.poll() is not None:
            self.process = self._start()

    def stop(self) -> None:
        """At once: a job that is cut short is run again."""
        self.process.kill()
        self.process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        # From the folder that holds this package, so that no file in the user's own folder can shadow a module.
        return subprocess.Popen(
            [sys.executable, "-m", "noshow_site", "worker", self.queue, "--until-input-closes"],
            stdin=subprocess.PIPE,
            cwd=settings.PACKAGE_DIR.parent,
            env=os.environ | {"NOSHOW_DATA_DIR": str(settings.DATA_DIR)},
            start_new_session=True,
        )

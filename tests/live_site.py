"""A site made of real processes, driven through the `noshow` command."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd

from tests import services

CHECKOUT = Path(__file__).resolve().parent.parent


class LiveSite:
    def __init__(self, folder, database_url="", redis_url="", command=(sys.executable, CHECKOUT / "manage.py")):
        self.folder, self.command, self.processes = Path(folder), list(command), []
        self.folder.mkdir(exist_ok=True)
        self.data = self.folder / "data"
        ours = {"NOSHOW_DATA_DIR": str(self.data), "DATABASE_URL": database_url, "REDIS_URL": redis_url}
        self.environment = os.environ | ours

    def run(self, *arguments, check=True):
        command = [*self.command, *map(str, arguments)]
        result = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        assert not (check and result.returncode), result.stdout + result.stderr
        return result

    def table(self, *arguments):
        self.run(*arguments, "-o", "out.csv")
        return pd.read_csv(self.folder / "out.csv", dtype=str, keep_default_na=False)

    def add_user(self, role):
        return self.run("add_user", role, role).stdout.split()[-1]

    def start(self, *arguments, **environment):
        with (self.folder / f"{arguments[0]}.log").open("a") as log:
            command = [*self.command, *map(str, arguments)]
            process = subprocess.Popen(
                command, env=self.environment | environment, cwd=self.folder, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def serve(self, *arguments):
        started_before = self.log().count("Press Ctrl-C")
        self.server = self.start("serve", "--port", "0", *arguments)
        services.wait_for(lambda: self.log().count("Press Ctrl-C") > started_before or self.server.poll() is not None)
        assert self.server.poll() is None, self.log()
        self.url = re.findall(r"ready at (\S+)/", self.log())[-1]

    def log(self):
        return "".join(path.read_text() for path in sorted(self.folder.glob("*.log")))

    def stop(self):
        for process in self.processes:
            process.send_signal(signal.SIGTERM if "serve" in process.args else signal.SIGKILL)
        for process in self.processes:
            process.wait(30)

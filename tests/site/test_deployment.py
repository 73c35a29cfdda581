import re
import secrets
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import requests
import yaml

from tests import cast, services
from tests.live_site import CHECKOUT, LiveSite, Staff

COMPOSE = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())
SECRETS = {
    "NOSHOW_SECRET_KEY": secrets.token_urlsafe(48),
    "POSTGRES_PASSWORD": "x",
    "NOSHOW_URL": "https://noshow.hospital.example",
}


def test_help_loads_no_machine_learning_library(tmp_path):
    site = LiveSite(tmp_path, command=[sys.executable, "-X", "importtime", CHECKOUT / "manage.py"])
    for arguments in (["--help"], ["train", "--help"], ["call_list", "--help"], ["predict", "--help"]):
        result = site.run(*arguments)
        assert "usage: noshow" in result.stdout
        assert not re.search("sklearn|xgboost|imblearn", result.stderr)


@pytest.mark.slow
def test_a_failing_command_gives_one_line(tmp_path):
    site = LiveSite(tmp_path)
    for arguments in (
        ["train"],
        ["call_list", "-o", "x.csv"],
        ["import_file", "appointments", "x.csv"],
        ["predict", "-o", "x.pdf"],
    ):
        result = site.run(*arguments, check=False)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr


def test_the_deployment_check_is_clean_behind_https_and_migrations_match_the_models(tmp_path):
    site = LiveSite(tmp_path)
    site.environment |= SECRETS
    site.run("check", "--deploy", "--fail-level", "WARNING")
    site.run("makemigrations", "--check", "--dry-run")


@pytest.mark.site
def test_the_installed_wheel_serves_a_marked_demo_apart_from_real_data_and_stops_on_ctrl_c(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, CHECKOUT],
        check=True,
        capture_output=True,
    )
    venv.create(tmp_path / "env")
    python, [packages] = tmp_path / "env/bin/python", (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(str(Path(pytest.__file__).parent.parent))
    subprocess.run(
        [python, "-m", "pip", "install", "--no-deps", "--no-index", *tmp_path.glob("*.whl")],
        check=True,
        capture_output=True,
    )
    site = LiveSite(tmp_path / "site", command=[tmp_path / "env/bin/noshow"])
    site.environment.pop("PYTHONPATH", None)
    site.serve("--demo")
    try:
        staff = Staff(site, "administrator", re.search(r"Password: (\S+)", site.log())[1])
        assert "earlier appointments" in staff.page("/lists/").text
        for page in ("/lists/", "/model/", "/admin/", "/nowhere/"):
            assert "its patients are simulated" in staff.page(page).text
        assert all(
            staff.page(f"/static/{name}").ok for name in ("noshow.css", "vendor/pico.min.css", "admin/css/base.css")
        )
        assert staff.page("/admin/").text.count("noshow.js") == 1
        assert site.run("--version").stdout.strip() == next(tmp_path.glob("*.whl")).name.split("-")[1]
        assert "never sends a message" in staff.submit("/messages/switch/", start="").text
        assert (staff.page("/m/style.css").ok, site.worker_ids("messages")) == (True, [])
        assert "Lista de llamadas" in staff.submit("/language/", language="es").text
        assert site.table("export_file", "appointments").empty
        workers = site.worker_ids("worker")
        site.server.send_signal(signal.SIGINT)
        assert (site.server.wait(20), len(workers) >= 2) == (0, True)
        assert not [pid for pid in workers if Path(f"/proc/{pid}").exists()]
    finally:
        site.stop()


def test_compose_accepts_the_file_only_with_its_secrets(tmp_path):
    candidates = [["docker", "compose"], ["docker-compose"]]
    installed = [
        one
        for one in candidates
        if shutil.which(one[0]) and not subprocess.run([*one, "version"], capture_output=True).returncode
    ]
    if not installed:
        pytest.skip("Docker Compose is not installed")
    for left_out in (None, *SECRETS):
        (tmp_path / "env").write_text(
            "".join(f"{name}={value}\n" for name, value in SECRETS.items() if name != left_out)
        )
        result = subprocess.run(
            [*installed[0], "--env-file", tmp_path / "env", "config"], cwd=CHECKOUT, capture_output=True, text=True
        )
        assert (result.returncode == 0) == (left_out is None), result.stderr


@pytest.mark.needs_servers
def test_the_commands_of_the_compose_file_make_a_site_with_no_shared_folder(site):
    port, public_port, watched = services.free_port(), services.free_port(), site.folder / "watched"
    watched.mkdir()
    site.url = f"http://127.0.0.1:{port}"
    site.environment |= {"NOSHOW_SECRET_KEY": SECRETS["NOSHOW_SECRET_KEY"], "NOSHOW_WATCH_QUIET_SECONDS": "0"}
    ours = {name: service for name, service in COMPOSE["services"].items() if service["command"][0] == "noshow"}
    assert all("healthcheck" in service for service in COMPOSE["services"].values())
    for name, service in ours.items():
        arguments = [
            {"8000": port, "8001": public_port, "0.0.0.0": "127.0.0.1"}.get(word, word)
            for word in service["command"][1:]
        ]
        own = {
            "NOSHOW_DATA_DIR": str(site.folder / name),
            "NOSHOW_WATCH_DIR": str(watched) * ("NOSHOW_WATCH_DIR" in service["environment"]),
        }
        site.start(*arguments, **own)
    services.wait_for(lambda: services.is_listening(port) and requests.get(f"{site.url}/health/", timeout=30).ok)
    services.wait_for(lambda: services.is_listening(public_port))
    assert requests.get(f"http://127.0.0.1:{public_port}/m/style.css", timeout=30).ok
    site.run(*ours["quick"]["healthcheck"]["test"][2:])

    api, day = site.api(), cast.FAR_DAY
    cast.history().to_csv(watched / "history.csv", index=False)
    services.wait_for(lambda: site.sql("SELECT 1 FROM scheduling_upload WHERE state = 'imported'"))
    Staff(site, "analyst", site.add_user("analyst")).submit("/admin/training/trainingrun/retrain/")
    api.result(api.send(schedule := cast.schedule(day)))
    assert api.listed(day)["count"] == len(schedule)


def test_loading_models_does_not_load_pytorch():
    check = "import sys, prediction.pipeline, prediction.storage; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=CHECKOUT).returncode == 0

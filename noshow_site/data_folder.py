"""The one folder that holds a site's state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def data_folder() -> Path:
    folder = Path(os.environ.get("NOSHOW_DATA_DIR") or "~/.noshow").expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def kept_secret(name: str, length: int = 48) -> str:
    """A random text, made the first time it is asked for."""
    path = data_folder() / name
    with FileLock(data_folder() / "secrets.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(length))
        return path.read_text()

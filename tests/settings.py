"""The product's settings, on a data folder of the tests' own."""

import atexit
import os
import shutil
import tempfile

os.environ["NOSHOW_DATA_DIR"] = tempfile.mkdtemp(prefix="noshow-tests-")
atexit.register(shutil.rmtree, os.environ["NOSHOW_DATA_DIR"], ignore_errors=True)
# Never the database or broker of a real site that this shell happens to point at.
os.environ["DATABASE_URL"] = os.environ.get("NOSHOW_TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = ""

from noshow_site.settings import *  # noqa: E402, F403
from noshow_site.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}  # in a file, so that threads can share it
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # spares each test client a scan of the static files

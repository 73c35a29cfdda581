"""SQLite and an embedded broker by default; PostgreSQL and Redis by environment. See docs/operations.md."""

from pathlib import Path
from typing import Any

import environ

from noshow_site.data_folder import data_folder, kept_secret

env = environ.Env()
PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates and static files inside this package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = data_folder()

DEBUG = False
SECRET_KEY = env.str("NOSHOW_SECRET_KEY", "") or kept_secret("secret-key")
NAMED_HOSTS = env.list("NOSHOW_ALLOWED_HOSTS", default=[])
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *NAMED_HOSTS]
IS_DEMO = env.bool("NOSHOW_DEMO", False)

INSTALLED_APPS = [
    "noshow_site",
    "outreach",
    "training",
    "models_registry",
    "scheduling",
    "jobs",
    "hospital",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "hospital.middleware.private_responses",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "hospital.middleware.site_locale",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "noshow_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "hospital.context.page",
                "noshow_site.menu.menu",
            ],
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "hospital.formats"],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

DATABASES: dict[str, Any] = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "noshow.sqlite3"}}
if env.str("DATABASE_URL", ""):
    DATABASES["default"] = env.db("DATABASE_URL")
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # WAL lets pages read during a write. IMMEDIATE makes writers queue, where otherwise one of two would fail.
    DATABASES["default"]["OPTIONS"] = {
        "timeout": 120,
        "transaction_mode": "IMMEDIATE",
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-64000; PRAGMA journal_size_limit=67108864",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDED_BROKER = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = env.str("REDIS_URL", "") or f"sqla+sqlite:///{EMBEDDED_BROKER}"
CELERY_TASK_IGNORE_RESULT = True  # a job's row holds its result
CELERY_WORKER_PREFETCH_MULTIPLIER = 1  # a busy worker must not hold work that an idle one could take
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
JOB_SILENCE_SECONDS = env.int("NOSHOW_JOB_SILENCE_SECONDS", 45)

AUTH_USER_MODEL = "hospital.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 86_400
TIME_ZONE = "UTC"  # pages and calendars use the site's own

FILE_UPLOAD_TEMP_DIR = DATA_DIR  # uploads hold patients' details, so they stay out of the shared temporary folder
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2_000  # the mapping form has a field for each column and each status

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {"()": "hospital.logs.DiscreetFormatter", "fmt": "%(asctime)s %(levelname)s %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}

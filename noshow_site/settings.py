"""SQLite and an embedded broker by default; PostgreSQL and Redis by environment. See docs/operations.md."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from noshow_site.data_folder import data_folder, kept_secret
from noshow_site.message_channels import message_channels

env = environ.Env()
PACKAGE_DIR = Path(__file__).resolve().parent
# A checkout has templates and static files beside this package. The wheel has them inside, as any app does.
BESIDE_THE_PACKAGE = [] if (PACKAGE_DIR / "templates").is_dir() else [PACKAGE_DIR.parent]
DATA_DIR = data_folder()

DEBUG = False
SECRET_KEY = env.str("NOSHOW_SECRET_KEY", "") or kept_secret("secret-key")
# The address at which staff reach the site. If it is https, a proxy in front does the encryption.
SITE_URL = env.str("NOSHOW_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [urlsplit(SITE_URL).hostname])]
CSRF_TRUSTED_ORIGINS = [SITE_URL] if SITE_URL else []
USES_HTTPS = SITE_URL.startswith("https:")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = USES_HTTPS
SECURE_HSTS_SECONDS = 365 * 86_400 if USES_HTTPS else 0
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = USES_HTTPS
IS_DEMO = env.bool("NOSHOW_DEMO", False)

INSTALLED_APPS = [
    "noshow_site",
    "api",
    "outreach",
    "outreach.watch",
    "training",
    "models_registry",
    "scheduling",
    "jobs",
    "hospital",
    "hospital.sign_ins.SignInsConfig",
    "ninja",  # for its copy of Swagger UI, so that none is fetched from outside
    "django_countries",  # for their names in Spanish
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
    "hospital.middleware.idle_timeout",
    "django.contrib.messages.middleware.MessageMiddleware",
    "hospital.middleware.back_to_a_page",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
PUBLIC_MIDDLEWARE = [  # for `serve --public`, which has no sessions, accounts or files
    "django.middleware.security.SecurityMiddleware",
    "hospital.middleware.private_responses",
    "hospital.middleware.site_locale",
]
ROOT_URLCONF = "noshow_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [folder / "templates" for folder in BESIDE_THE_PACKAGE],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "hospital.context.page",
                "noshow_site.menu.menu",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "hospital.formats",
                "scheduling.phone_numbers",
            ],
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [folder / "static" for folder in BESIDE_THE_PACKAGE]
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
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA journal_size_limit=67108864; PRAGMA cache_size=-64000;"
            "PRAGMA main.secure_delete=ON"  # what is erased must not linger in the file
        ),
    }
else:
    # Compiling a query with many subqueries takes a hundred times as long as running it. The default page cost is a
    # spinning disk's, at which years of rows are read to find one day's.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("options", "-c jit=off -c random_page_cost=1.1")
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
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
SESSION_COOKIE_AGE = 60 * env.int("NOSHOW_IDLE_MINUTES", 30)
# By name and not by address: a hospital's staff all come through one proxy, and one would lock out the rest.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
AXES_FAILURE_LIMIT, AXES_COOLOFF_TIME, AXES_RESET_ON_SUCCESS = 5, timedelta(minutes=15), True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "hospital/locked_out.html"

if OIDC_RP_CLIENT_ID := env.str("OIDC_CLIENT_ID", ""):
    AUTHENTICATION_BACKENDS.append("hospital.openid.KnownStaffBackend")
    OIDC_RP_CLIENT_SECRET = env.str("OIDC_CLIENT_SECRET")
    OIDC_OP_AUTHORIZATION_ENDPOINT = env.str("OIDC_AUTHORIZATION_URL")
    OIDC_OP_TOKEN_ENDPOINT = env.str("OIDC_TOKEN_URL")
    OIDC_OP_USER_ENDPOINT = env.str("OIDC_USERINFO_URL")
    OIDC_OP_JWKS_ENDPOINT = env.str("OIDC_JWKS_URL")
    OIDC_RP_SIGN_ALGO, OIDC_CREATE_USER, OIDC_USE_PKCE, OIDC_TIMEOUT = "RS256", False, True, 10
    LOGIN_REDIRECT_URL_FAILURE = "/sign-in/?refused"

SENDS_EMAIL = bool(env.str("EMAIL_URL", ""))
if SENDS_EMAIL:
    vars().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "") or "noshow@localhost"
MESSAGE_TIMEOUT_SECONDS = EMAIL_TIMEOUT = env.float("NOSHOW_MESSAGE_TIMEOUT_SECONDS", 20)

# The demo has a channel only to preview with.
MESSAGE_CHANNELS = ["sms"] if IS_DEMO else message_channels(env)
PUBLIC_URL = "https://hospital.example" if IS_DEMO else env.str("NOSHOW_PUBLIC_URL", "").rstrip("/")
MESSAGES_PER_MINUTE = max(1, env.int("NOSHOW_MESSAGES_PER_MINUTE", 60))
TWILIO_ACCOUNT_SID, TWILIO_AUTH_TOKEN = env.str("TWILIO_ACCOUNT_SID", ""), env.str("TWILIO_AUTH_TOKEN", "")
TWILIO_SMS_FROM, TWILIO_WHATSAPP_FROM = env.str("TWILIO_SMS_FROM", ""), env.str("TWILIO_WHATSAPP_FROM", "")
TWILIO_API_URL = env.str("TWILIO_API_URL", "") or "https://api.twilio.com"

WATCHED_FOLDER = env.str("NOSHOW_WATCH_DIR", "")
WATCH_QUIET_SECONDS = env.int("NOSHOW_WATCH_QUIET_SECONDS", 60)
API_RATE = env.str("NOSHOW_API_RATE", "600/min")

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("es", "Español")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
FORMAT_MODULE_PATH = "noshow_site.formats"
LANGUAGE_COOKIE_AGE = 365 * 86_400
TIME_ZONE = "UTC"  # pages and calendars use the site's own

FILE_UPLOAD_TEMP_DIR = DATA_DIR  # uploads hold patients' details, so they stay out of the shared temporary folder
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20  # a JSON body
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2_000  # the mapping form has a field for each column and each status

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {"()": "hospital.logs.DiscreetFormatter", "fmt": "%(asctime)s %(levelname)s %(message)s"}
    },
    "filters": {"links": {"()": "noshow_site.link_filter.LinkFilter"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet", "filters": ["links"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "axes": {"level": "ERROR"},  # it would log what was typed as a username
        "mozilla_django_oidc": {"level": "ERROR"},
        "twilio": {"level": "WARNING"},  # below that it logs each request
        "waitress.queue": {"level": "ERROR"},
    },
}

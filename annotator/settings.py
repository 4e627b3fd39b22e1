"""One set of settings for both modes; the environment chooses. See docs/administrator.md."""

import os
import sqlite3
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

import environ
from csp.constants import NONE, SELF
from tzlocal import get_localzone_name

from annotator.home import home_folder, secret_key
from annotator.locales import LOCALE_FOLDERS

env = environ.Env()

HOME = home_folder()
SECRET_KEY = secret_key(HOME)
DEBUG = False

# ---- Where the server is reached

ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *env.list("ZHUANMING_ALLOWED_HOSTS", default=[]),
]
PUBLIC_URL = env.str("ZHUANMING_PUBLIC_URL", default="").rstrip("/")
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
BEHIND_HTTPS = PUBLIC_URL.startswith("https://")
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = BEHIND_HTTPS
SECURE_REDIRECT_EXEMPT = [r"^api/v1/health/$"]
SECURE_HSTS_SECONDS = 180 * 24 * 3600 if BEHIND_HTTPS else 0
# These two ask for HSTS on all subdomains, and for the browsers' preload list. That would force
# HTTPS on hosts of the university that are not ours, and takes months to undo.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Browsers ignore this header over plain HTTP, and fill the console with complaints.
SECURE_CROSS_ORIGIN_OPENER_POLICY = "same-origin" if BEHIND_HTTPS else None
# With the prefix, browsers let no other host of the same university set this cookie.
SESSION_COOKIE_NAME = "__Host-zhuanming_session" if BEHIND_HTTPS else "zhuanming_session"
SERVES_HTTPS = env.str("ZHUANMING_HTTPS", default="") == "yes"  # `serve` sets it.
if SERVES_HTTPS and not BEHIND_HTTPS:
    # Browsers would let no later server on plain HTTP replace a secure cookie of its own name.
    SESSION_COOKIE_NAME = "zhuanming_https_session"
CSRF_COOKIE_NAME = "zhuanming_csrf"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

# ---- Django

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "annotator.projects",
    "annotator.jobs",
    "annotator.corpus",
    "annotator.entities",
    "annotator.tagging",
    "annotator.annotation",
    "annotator.concordance",
    "annotator.names",
    "annotator.guideline",
    "annotator.relabelling",
    "annotator.training",
    "annotator.neural",
    "annotator.brought",
    "annotator.planning",
    "annotator.quality",
    "annotator.exchange",
    "annotator.releases",
    "annotator.upkeep",
    "annotator.lifecycle",
    "annotator.demo",
    "frontend",
    # For its migrations, which earlier databases have. Its command must come after ours.
    "rest_framework.authtoken",
]
MIDDLEWARE = [
    "csp.middleware.CSPMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "annotator.serving.https.HttpsMiddleware",
    "frontend.static_files.StaticFiles",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "annotator.common.middleware.TurnedAwayMiddleware",
    "annotator.common.middleware.CommonMiddleware",
    "annotator.common.bodies.BodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotator.projects.naming.middleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "frontend.urls"
CSRF_FAILURE_VIEW = "frontend.views.errors.stale_form"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "frontend.templatetags.display",
            ],
        },
    }
]
STATIC_URL = "/static/"
# Served from the package itself, so that no step has to collect them.
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "中文")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = LOCALE_FOLDERS
TIME_ZONE = get_localzone_name() or "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "annotator.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s [%(process)d] %(message)s",
        }
    },
    "filters": {
        # A health check that is answered with 503 is no failure of the web server.
        "failures_only": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: getattr(record, "status_code", None) != 503,
        }
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "plain",
            # In a terminal, routine lines would push the server's address out of sight.
            "level": "WARNING" if os.isatty(2) else "INFO",
        },
        "file": {
            "class": "annotator.logs.SharedFileHandler",
            "path": HOME / "logs" / "zhuanming.log",
            "formatter": "plain",
        },
    },
    "root": {"handlers": ["stderr", "file"], "level": "WARNING"},
    "loggers": {
        "annotator": {"level": "INFO"},
        "django": {"level": "WARNING"},
        "django.request": {"level": "ERROR", "filters": ["failures_only"]},
        "waitress.queue": {"level": "ERROR"},
    },
}

# ---- Accounts

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "annotator.projects.passwords.LongEnough"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
    {"NAME": "annotator.projects.passwords.EndEarlierAccess"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
# By name and address together: a classroom shares one address.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_USERNAME_CALLABLE = "annotator.projects.throttling.counted_name"
AXES_CLIENT_STR_CALLABLE = "annotator.projects.throttling.logged_name"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
# It stores all other fields of a failed form.
AXES_SENSITIVE_PARAMETERS = [
    *("username", "ip_address", "password1", "password2"),
    *("old_password", "new_password1", "new_password2"),
]
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "frontend/accounts/locked_out.html"

# ---- Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if env.str("DATABASE_URL", default=""):
    database = env.db("DATABASE_URL")
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "zhuanming.sqlite3"}
_is_sqlite = database["ENGINE"].endswith("sqlite3")
SQLITE_LOG_BYTES = 4 * 1024**2
SERVER_CHECKPOINTS = _is_sqlite and sqlite3.sqlite_version_info < (3, 51, 3)
"""See common/checkpoints.py."""
if _is_sqlite:
    pragmas = ["journal_mode=WAL", "synchronous=FULL"]
    if SERVER_CHECKPOINTS:
        pragmas += ["wal_autocheckpoint=0", f"journal_size_limit={SQLITE_LOG_BYTES}"]
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "; ".join(f"PRAGMA {pragma}" for pragma in pragmas),
    }
DATABASES = {"default": database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}

# ---- Workers

REDIS_URL = env.str("REDIS_URL", default="")
BROKER_FILE = HOME / "broker.sqlite3"
AFTER_JOB = "annotator.workflows.after_jobs.follow"
STEP_LEASE = timedelta(seconds=env.int("ZHUANMING_STEP_LEASE_SECONDS", default=30))

# ---- Backups and pruning

_backups = env.str("ZHUANMING_BACKUPS", default="")
BACKUP_FOLDER = Path(_backups).expanduser().resolve() if _backups else None
AUTOMATIC_BACKUPS = env.str("ZHUANMING_AUTOMATIC_BACKUPS", default="").lower() != "no"
KEPT_MODELS = max(env.int("ZHUANMING_KEPT_MODELS", default=5), 1)

# ---- REST API

MAX_UPLOAD_BYTES = 2 * 1024**3
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotator.projects.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": ["annotator.jobs.throttling.JobThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["annotator.common.wire.Renderer"],
    "DEFAULT_PARSER_CLASSES": [
        "annotator.common.wire.Parser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_SCHEMA_CLASS": "annotator.common.schema.Schema",
    "EXCEPTION_HANDLER": "annotator.common.errors.error_response",
    "URL_FORMAT_OVERRIDE": None,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Zhuanming",
    "VERSION": version("zhuanming"),
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "deepLinking": True},
}

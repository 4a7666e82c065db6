"""Settings come from the environment, or from a `.env` file in the current folder."""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

from django.http.request import split_domain_port
from dotenv import load_dotenv

from moderator.config import logs, proxy
from moderator.config.capacity import calls_at_once, database, number
from moderator.config.home import find_home, secret_key
from moot import plugins

load_dotenv(".env")


def _listed(name: str) -> list[str]:
    return os.environ.get(name, "").replace(",", " ").split()


MOOT_HOME = find_home()
_PACKAGE = Path(__file__).resolve().parent.parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

SECRET_KEY = os.environ.get("MOOT_SECRET_KEY") or secret_key(MOOT_HOME)
DEBUG = os.environ.get("MOOT_DEBUG") == "1"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_listed("MOOT_ALLOWED_HOSTS")]

# Where people reach Moot, for the links that it sends them.
MOOT_PUBLIC_URL = proxy.public_origin(os.environ.get("MOOT_PUBLIC_URL", ""))
MOOT_BEHIND_TLS = MOOT_PUBLIC_URL.startswith("https:")
MOOT_TRUSTED_PROXIES = proxy.networks(
    _listed("MOOT_TRUSTED_PROXIES") or (["127.0.0.1", "::1"] if MOOT_PUBLIC_URL else [])
)
MOOT_METRICS_TOKEN = os.environ.get("MOOT_METRICS_TOKEN", "")

if MOOT_PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(MOOT_PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [MOOT_PUBLIC_URL]
if MOOT_BEHIND_TLS:
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(MOOT_PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # Probes ask each process directly.
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, bind other sites. They are for the domain's owner to set.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# The two ways to run differ in these two objects, and in nothing else.
REDIS_URL = os.environ.get("REDIS_URL", "")
MOOT_DISPATCHER = f"moderator.sessions.dispatch.{'Workers' if REDIS_URL else 'Threads'}"
MOOT_BROADCASTER = (
    f"moderator.sessions.{'redis_streams.Redis' if REDIS_URL else 'streams.'}Broadcaster"
)

MOOT_LEASE_SECONDS = number(os.environ, "MOOT_LEASE_SECONDS", 10, least=1)
MOOT_THINKING_SECONDS = number(os.environ, "MOOT_THINKING_SECONDS", 600, least=0.1)
MOOT_STALL_SECONDS = number(os.environ, "MOOT_STALL_SECONDS", 60, least=0.1)
MOOT_DRAIN_SECONDS = number(os.environ, "MOOT_DRAIN_SECONDS", 20, least=0)
MOOT_CALLS_AT_ONCE = {"": 64} | calls_at_once(_listed("MOOT_CALLS_AT_ONCE"))

CELERY_BROKER_URL = REDIS_URL or "memory://"
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "max_retries": 0}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # Workers also look for jobs by themselves.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

DATABASES = {"default": database(os.environ, MOOT_HOME)}
MOOT_CONNECTIONS = int(number(os.environ, "MOOT_CONNECTIONS", 16, least=2))
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    *(["daphne"] if "runserver" in sys.argv else []),  # Only a server needs to load Twisted.
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "moderator.accounts",
    "moderator.sessions",
    "moderator.history",
    "moderator.library",
    "moderator.networks",
    "moderator.networks.seats",
    "moderator.networks.tools",
    "moderator.notices",
    "moderator.protocols",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "moderator.config.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "moderator.config.middleware.SignInRequired",
    "moderator.config.middleware.Refusals",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "moderator.config.urls"
ASGI_APPLICATION = "moderator.config.asgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates", *plugins.folders("templates")],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "moderator.sessions.templatetags.console",
                "moderator.sessions.templatetags.evidence",
                "moderator.sessions.templatetags.instruments",
                "moderator.sessions.templatetags.plans",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static", *plugins.folders("static")]
STATIC_ROOT = MOOT_HOME / "static"

AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign_in"
# Cookies ignore ports, so Django's default names would clash with other projects on localhost.
SESSION_COOKIE_NAME = "moot_session"
CSRF_COOKIE_NAME = "moot_csrf"
SESSION_COOKIE_AGE = 90 * 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator", "OPTIONS": options}
    for name, options in [("MinimumLength", {"min_length": 10}), ("CommonPassword", {})]
]
DATA_UPLOAD_MAX_MEMORY_SIZE = 8_000_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 6_000  # a plan's form, at its limits

USE_I18N = False
TIME_ZONE = "UTC"

MOOT_LOG = os.environ.get("MOOT_LOG") or "text"
LOGGING = logs.configuration(MOOT_LOG)

# Requests a minute that one user may make of the API. 0 means no limit.
MOOT_API_RATE = int(number(os.environ, "MOOT_API_RATE", 30_000, least=0))

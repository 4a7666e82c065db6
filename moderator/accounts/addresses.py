"""Addresses: those that a person typed, and Moot's own."""

import re
from urllib.parse import urlsplit

import httpx2
from django.conf import settings
from django.http import HttpRequest

from moot.core.errors import Invalid


def check_address(url: str, *, like: str, longest: int) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and httpx2.URL(url).host and parts.port != 0
    except (ValueError, httpx2.InvalidURL):
        usable = False
    if not usable or not re.fullmatch(rf"[!-~]{{1,{longest}}}", url):
        raise Invalid(f"The address should look like {like}.")


def origin_of(request: HttpRequest) -> str:
    """How a link that is made for someone else begins."""
    return settings.MOOT_PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def is_only_here(url: str) -> bool:
    """Whether nobody on another machine could open it."""
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")

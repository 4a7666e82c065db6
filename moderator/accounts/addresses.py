"""Checking an address that a person typed."""

import re

import httpx2

from moot.core.errors import Invalid


def check_address(url: str, *, like: str, longest: int) -> None:
    try:
        parts = httpx2.URL(url)
        usable = (
            parts.scheme in ("http", "https")
            and parts.host
            and (parts.port or 80) < 2**16
            and parts.port != 0
        )
    except httpx2.InvalidURL:
        usable = False
    if not usable or not re.fullmatch(rf"[!-~]{{1,{longest}}}", url):
        raise Invalid(f"The address should look like {like}.")

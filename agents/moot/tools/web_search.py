"""Searching the web through the owner's SearXNG, for models that have no search of their own."""

import json
import threading
from typing import NamedTuple

import httpx2

from moot.core.errors import Invalid
from moot.core.replies import records, text_of
from moot.providers.hangup import Hangup, client_options

SECONDS = 30
_HITS = 8
_MOST_BYTES = 2_000_000


class Hit(NamedTuple):
    title: str
    url: str
    snippet: str


def search_web(address: str, query: str, hangup: Hangup) -> list[Hit]:
    timer = threading.Timer(SECONDS, hangup)
    timer.daemon = True
    timer.start()
    try:
        results = json.loads(_get(address, query, hangup))["results"]
    except (httpx2.HTTPError, httpx2.InvalidURL):
        raise Invalid("The search engine did not answer.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Invalid("The search engine’s answer is not SearXNG’s JSON.") from None
    finally:
        timer.cancel()
    hits = (
        Hit(
            text_of(each.get("title")), text_of(each.get("url"), 2000), text_of(each.get("content"))
        )
        for each in records(results)
    )
    return [hit for hit in hits if hit.url.startswith(("http://", "https://"))][:_HITS]


def _get(address: str, query: str, hangup: Hangup) -> bytearray:
    url = httpx2.URL(address).copy_merge_params({"q": query, "format": "json"})
    with (
        httpx2.Client(**client_options()) as client,
        hangup.watching(),
        client.stream("GET", url) as response,
    ):
        if (status := response.status_code) != 200:
            hint = " Add json to search.formats in its settings.yml." * (status == 403)
            raise Invalid(f"The search engine answered {status}.{hint}")
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > _MOST_BYTES:
                raise Invalid("The search engine’s answer is too large.")
        return body

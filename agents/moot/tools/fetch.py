"""Fetching a page for a person or a model, from the public internet only."""

import os
import socket
import threading
import time
from concurrent.futures import Future, wait
from email.message import Message
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from ssl import SSLCertVerificationError
from typing import NamedTuple

import httpx2

from moot.core.documents import MAX_FILE_BYTES
from moot.core.errors import Invalid
from moot.core.words import clipped, storable
from moot.providers.hangup import Hangup, client_options

SECONDS = 60
MAX_REDIRECTS = 8
MAX_URL = 2000

_PORTS = {"http": 80, "https": 443}
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Moot)",
    "Accept": "text/html, application/pdf, text/*;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}
_MOST_ADDRESSES = 4
_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some versions of Python call these global. The last is where an Azure machine finds its host.
_NOT_PUBLIC = tuple(map(ip_network, ["192.0.0.0/24", "2002::/16", "168.63.129.16/32"]))
_STATUSES = {
    401: "The page asks for a login",
    403: "The site refused to give the page",
    404: "There is no page at that address",
    410: "The page is gone",
    429: "The site has had too many requests",
}


class Fetched(NamedTuple):
    url: str  # after any redirects
    name: str
    media_type: str | None  # with its charset
    data: bytes


def fetch(url: str, hangup: Hangup) -> Fetched:
    """The work is on a thread of its own, since nothing can interrupt the lookup of a name."""
    line = Hangup()  # Running out of time must not end the caller's other calls.
    result: Future[Fetched] = Future()

    def work() -> None:
        try:
            with line.watching():
                result.set_result(_follow(url, line))
        except Exception as error:
            result.set_exception(error)

    deadline = time.monotonic() + SECONDS
    threading.Thread(target=work, name="fetch", daemon=True).start()
    while not hangup.done and time.monotonic() < deadline:
        if wait([result], 0.05).done:
            return result.result()
    line()
    if hangup.done:
        raise Invalid("Fetching the page was stopped.")
    raise Invalid(f"The page did not arrive within {SECONDS} seconds.")


def _follow(address: str, line: Hangup) -> Fetched:
    try:
        url = httpx2.URL(address.strip())
        for _ in range(MAX_REDIRECTS + 1):
            found = _get(url, line)
            if isinstance(found, Fetched):
                return found
            url = found
    except (httpx2.InvalidURL, UnicodeError):
        raise Invalid("That is not a valid address.") from None
    except httpx2.HTTPError:
        raise Invalid("The site’s answer broke off, or could not be understood.") from None
    raise Invalid(f"The page redirects more than {MAX_REDIRECTS} times.")


def _get(url: httpx2.URL, line: Hangup) -> Fetched | httpx2.URL:
    """The page, or where it has moved to."""
    problem = f"{url.host} could not be reached."
    for address in _checked_addresses(url)[:_MOST_ADDRESSES]:
        if line.done:
            break
        try:
            with (
                httpx2.Client(**client_options(), trust_env=False) as client,
                # By number, since a second lookup of the name could give another answer.
                client.stream(
                    "GET",
                    url.copy_with(host=address),
                    headers=_HEADERS | {"Host": url.netloc.decode()},
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as response,
            ):
                if response.has_redirect_location:
                    return url.join(response.headers["Location"])
                media_type = response.headers.get("Content-Type")
                return Fetched(str(url), _name(url, response), media_type, _body(response))
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            if _is_about_a_certificate(error):
                problem = f"The certificate of {url.host} cannot be trusted."
    raise Invalid(problem)


def _is_about_a_certificate(error: BaseException | None) -> bool:
    while error and not isinstance(error, SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _checked_addresses(url: httpx2.URL) -> list[str]:
    if url.scheme not in _PORTS or not url.host:
        raise Invalid("Only an address that starts with http:// or https:// can be fetched.")
    if url.userinfo:
        raise Invalid("An address with a user name or a password in it is not fetched.")
    port = _PORTS[url.scheme] if url.port is None else url.port
    if len(str(url)) > MAX_URL or not 0 < port < 2**16:
        raise Invalid("That is not a valid address.")
    try:
        found = socket.getaddrinfo(url.raw_host.decode(), port, type=socket.SOCK_STREAM)
    except OSError:
        raise Invalid(f"{url.host} was not found. Check the address and the network.") from None
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not (_is_allowed(url.host, port) or all(_is_public(ip_address(a)) for a in addresses)):
        raise Invalid(
            f"{url.host} is a private address, which Moot does not fetch. "
            "Whoever runs Moot can allow it with MOOT_FETCH_ALLOW."
        )
    return addresses


def _is_allowed(host: str, port: int) -> bool:
    allowed = os.environ.get("MOOT_FETCH_ALLOW", "").lower().replace(",", " ").split()
    written = f"[{host}]" if ":" in host else host
    return written in allowed or f"{written}:{port}" in allowed


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if address in _NAT64:  # how a network with only IPv6 reaches an IPv4 address
        return _is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in _UNICAST:  # IPv4-mapped and site-local among them
        return False
    listed = any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not address.is_multicast and not listed


def _body(response: httpx2.Response) -> bytes:
    if not response.is_success:
        problem = _STATUSES.get(response.status_code, "The site could not give the page")
        raise Invalid(f"{problem} (status {response.status_code}).")
    too_large = Invalid(f"It is too large: a page may be at most {MAX_FILE_BYTES // 10**6} MB.")
    stated = response.headers.get("Content-Length", "")
    if stated.isdecimal() and int(stated) > MAX_FILE_BYTES:
        raise too_large
    body = bytearray()
    for chunk in response.iter_bytes():  # The client unpacks at most a megabyte at a time.
        body += chunk
        if len(body) > MAX_FILE_BYTES:
            raise too_large
    return bytes(body)


def _name(url: httpx2.URL, response: httpx2.Response) -> str:
    header = Message()
    header["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    path = (header.get_filename() or url.path).replace("\\", "/").rstrip("/")
    return clipped(storable(path.rpartition("/")[2]), 120) or url.host

"""Lookups and connections are both stubbed, so nothing but the loopback site can be reached."""

import datetime as dt
import gzip
import socket
import ssl
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, generate_private_key
from cryptography.hazmat.primitives.hashes import SHA256

from moot.core.errors import Invalid
from moot.providers import hangup
from moot.tools import fetch as fetching

PUBLIC = "93.184.216.34"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append((self.headers["Host"], self.path))
        if self.path == "/stall":
            site.on_stall()
            self.rfile.read(1)
            return site.hung_up.set()
        status, headers, body = site.pages.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(body)

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages = {"/": (200, {}, b"Hello")}
        self.names = {"site.test": [PUBLIC], "inside.test": ["10.0.0.5"]}
        self.requests, self.lookups, self.connections = [], [], []
        self.tls, self.on_stall, self.hung_up = None, lambda: None, threading.Event()

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, True) if self.tls else connection, address

    def resolve(self, host, port, **options):
        self.lookups.append(host)
        try:
            addresses = self.names.get(host) or [str(ip_address(host))]
        except ValueError:
            raise socket.gaierror from None
        return [(0, 0, 0, "", (address, port)) for address in addresses]

    def connect(self, address, timeout, **options):
        self.connections.append(address)
        connection = socket.socket()
        connection.connect(self.server_address)
        return connection


@pytest.fixture(autouse=True)
def site(monkeypatch):
    with Site() as site:
        monkeypatch.setattr(socket, "getaddrinfo", site.resolve)
        monkeypatch.setattr(socket, "create_connection", site.connect)
        threading.Thread(target=site.serve_forever, args=[0.002]).start()
        yield site
        site.shutdown()
        for thread in threading.enumerate():
            if thread.name == "fetch":  # None may outlive the stubs.
                thread.join()


def fetch(url="http://site.test/"):
    return fetching.fetch(url, hangup.Hangup())


def refusal(url="http://site.test/"):
    with pytest.raises(Invalid) as caught:
        fetch(url)
    return str(caught.value)


def test_a_page_is_fetched_through_redirects_from_the_address_that_was_checked(site, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.test:3128")
    headers = {"Content-Type": "text/html; charset=gbk", "Content-Encoding": "gzip"}
    site.pages["/"] = (302, {"Location": "/papers/tram%20plan.html?v=2"}, b"")
    site.pages["/papers/tram%20plan.html?v=2"] = (200, headers, gzip.compress(b"<p>Hi"))

    assert fetch() == (
        "http://site.test/papers/tram%20plan.html?v=2",
        "tram plan.html",
        "text/html; charset=gbk",
        b"<p>Hi",
    )
    assert site.lookups == ["site.test"] * 2
    assert site.connections == [(PUBLIC, 80)] * 2
    assert site.requests[0] == ("site.test", "/")


def test_a_download_takes_the_name_that_it_is_given(site):
    assert fetch().name == "site.test"
    site.pages["/"] = (200, {"Content-Disposition": 'attachment; filename="../fares.csv"'}, b"")
    assert fetch().name == "fares.csv"


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.9 224.0.0.1
    :: ::1 fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1
    2002:a00:1:: 2001::a00:1""".split(),  # noqa: SIM905
)
def test_an_address_that_is_not_public_is_refused_however_it_is_reached(site, address):
    site.names["mixed.test"] = [PUBLIC, address]
    literal = f"http://[{address}]/" if ":" in address else f"http://{address}/"
    site.pages["/"] = (307, {"Location": literal}, b"")

    for url in (literal, "http://mixed.test/", "http://site.test/"):
        assert "is a private address" in refusal(url)
    assert site.connections == [(PUBLIC, 80)]


@pytest.mark.parametrize("address", ["2606:2800:220:1::1", f"64:ff9b::{PUBLIC}"])
def test_a_public_ipv6_address_is_fetched(site, address):
    site.names["site.test"] = [address]
    assert fetch().data == b"Hello"


def test_the_owner_can_allow_a_host_or_one_of_its_ports(site, monkeypatch):
    monkeypatch.setenv("MOOT_FETCH_ALLOW", "Inside.test:8080, [fd00::1]")
    assert fetch("http://inside.test:8080/").data == fetch("http://[fd00::1]:81/").data == b"Hello"
    assert "MOOT_FETCH_ALLOW" in refusal("http://inside.test/")
    site.pages["/"] = (302, {"Location": "http://10.0.0.6/"}, b"")
    assert "10.0.0.6 is a private address" in refusal("http://inside.test:8080/")


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("ftp://site.test/", "Only an address that starts with http"),
        ("site.test", "Only an address that starts with http"),
        ("http://ada:hush@site.test/", "a user name or a password"),
        ("http://site.test:99999/", "not a valid address"),
        ("http://site.test/\0", "not a valid address"),
        ("http://nowhere.test/", "nowhere.test was not found"),
        ("http://site.test/missing", "no page at that address (status 404)"),
    ],
)
def test_a_bad_address_is_explained(url, message):
    assert message in refusal(url)


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ((302, {"Location": "/"}, b""), "redirects more than 8 times"),
        ((302, {"Location": "file:///notes.txt"}, b""), "Only an address that starts with http"),
        ((200, {"Content-Length": "1001"}, b""), "too large"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(1001))), "too large"),
        ((200, {"Content-Length": "9"}, b"Half"), "broke off"),
    ],
)
def test_a_bad_answer_is_explained(site, monkeypatch, page, message):
    monkeypatch.setattr(fetching, "MAX_FILE_BYTES", 1000)
    site.pages["/"] = page
    assert message in refusal()


def test_a_stalled_page_is_hung_up_on_when_the_caller_stops(site):
    site.on_stall = stop = hangup.Hangup()
    with pytest.raises(Invalid, match="was stopped"):
        fetching.fetch("http://site.test/stall", stop)
    assert site.hung_up.wait(30)


def test_running_out_of_time_leaves_the_callers_line_open(monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.05)
    with pytest.raises(Invalid, match="did not arrive"):
        fetching.fetch("http://site.test/stall", line := hangup.Hangup())
    assert not line.done


def test_the_certificate_must_be_for_the_name_that_was_asked_for(site, monkeypatch, tmp_path):
    key, now = generate_private_key(SECP256R1()), dt.datetime.now(dt.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=Test"), dt.timedelta(days=1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names = x509.SubjectAlternativeName([x509.DNSName("site.test")])
    pem = serialization.Encoding.PEM
    (file := tmp_path / "site.pem").write_bytes(
        certificate.add_extension(names, False).sign(key, SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    site.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    site.tls.load_cert_chain(file)
    site.names["other.test"] = [PUBLIC]
    monkeypatch.setattr(hangup, "trust", lambda: ssl.create_default_context(cafile=file))

    assert fetch("https://site.test/").data == b"Hello"
    assert refusal("https://other.test/") == "The certificate of other.test cannot be trusted."

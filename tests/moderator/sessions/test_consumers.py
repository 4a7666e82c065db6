import subprocess
import sys
from socket import create_connection

import httpx2
import pytest
from django.http import Http404
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from moderator.sessions.handshake import token_of
from tests.support.processes import frames_until, is_delta


@pytest.fixture
def cookie(server):
    return {"Cookie": f"moot_session={httpx2.get(server.link).cookies['moot_session']}"}


def test_a_socket_replays_from_its_cursor(server):
    session = server.start()
    head = session.get()["seq"]
    with session.socket(after=2) as socket:
        frames = frames_until(socket, lambda frame: frame["seq"] == head)
    assert [frame["event"] for frame in frames] == session.events()[2:]


def test_a_page_of_moots_own_may_connect_with_its_cookie(server, cookie):
    url = server.start().socket_url
    with connect(url, origin=server.url, additional_headers=cookie, proxy=None) as socket:
        assert frames_until(socket, bool)[0]["seq"] == 1


def test_strangers_other_sites_and_unknown_sessions_are_refused(server, cookie):
    session = server.start()
    for url, origin, headers in [
        (session.socket_url, server.url, {}),
        (session.socket_url, None, {"Authorization": "Bearer wrong"}),
        (session.socket_url, None, cookie),
        (session.socket_url, "http://127.0.0.1:1", cookie),
        (session.socket_url.replace(session.id, "other"), None, server.headers),
        (session.socket_url + "?after=soon", None, server.headers),
    ]:
        with (
            pytest.raises(InvalidStatus, match="403"),
            connect(url, origin=origin, additional_headers=headers, proxy=None),
        ):
            pass


def test_deleting_a_session_ends_its_calls_and_its_sockets(server, provider):
    session, call = server.start(), provider.call("Ada").send("Build")
    with session.socket() as socket:
        frames_until(socket, is_delta)
        server.delete_sessions()
        with pytest.raises(ConnectionClosed, match="4404"):
            frames_until(socket, lambda frame: False)
    assert call.hung_up.wait(30)


def test_another_user_and_an_unknown_host_are_refused(server):
    session = server.start()
    make = (
        "import django; django.setup(); from moderator.accounts import models, tokens; "
        "print(tokens.new_token(models.User.objects.create(username='outsider')))"
    )
    environment = server.environment | {"DJANGO_SETTINGS_MODULE": "moderator.config.settings"}
    token = subprocess.check_output([sys.executable, "-c", make], env=environment, text=True)
    port = int(server.url.rpartition(":")[2])
    for url, headers in [
        (session.socket_url, {"Authorization": f"Bearer {token.strip()}"}),
        (session.socket_url.replace("127.0.0.1", "rebound.test"), server.headers),
    ]:
        with (
            create_connection(("127.0.0.1", port)) as ours,
            pytest.raises(InvalidStatus, match="403"),
            connect(url, sock=ours, additional_headers=headers, proxy=None),
        ):
            pass


def test_an_origin_that_is_no_address_is_refused_like_any_other():
    with pytest.raises(Http404):
        token_of({"headers": [(b"host", b"testserver"), (b"origin", b"http://[")]})

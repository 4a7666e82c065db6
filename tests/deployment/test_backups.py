"""Backing up, restoring and moving, by the real commands on real databases."""

import gzip
import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.support.deployment import python
from tests.support.environment import eventually
from tests.support.processes import Moot, Remote
from tests.support.receiver import Receiver
from tests.support.services import postgresql_server
from tests.support.trips import OFFERS, REQUEST

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("backups")]

SAVED = sorted((Path(__file__).parent / "saved").glob("*.backup"))
EVIDENCE = "The depot costs four million. Café, 路面電車, 🚋."

# Through the ORM and today's models, which a backup does not use. A restore renumbers projections.
EVERY_ROW = """
import json
from django.apps import apps
from moderator.history.summaries import catch_up
from moderator.sessions.models import Session

catch_up(Session.objects.all())
for model in apps.get_models(include_auto_created=True):
    rows = list(model._base_manager.values())
    for row in rows if model._meta.app_label == "history" else []:
        row.pop("id", None)
    print(model._meta.label, sorted(json.dumps(row, sort_keys=True, default=repr) for row in rows))
"""
PEOPLE = """
from moderator.accounts import endpoints, tokens
from moderator.accounts.models import User

tokens.new_token(User.objects.create_user("ada", password="correct horse battery"))
User.objects.create(username="gone").delete()
endpoints.save_endpoint("lab", "{url}", "sk-lab")
"""
FILES = """
import os
from moderator.sessions.blobs import StoredBlobs
from moderator.sessions.models import Session
for _ in range({megabytes}):
    StoredBlobs(Session.objects.get().pk).put(os.urandom({noise}).ljust(1_000_000))
"""
PEAK = """
import resource, subprocess
subprocess.run({command}, check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""
LAB_KEY = """
from moderator.accounts.encryption import decrypt
from moderator.accounts.models import Endpoint
print(decrypt(Endpoint.objects.get(name="lab").encrypted_key))
"""


@pytest.fixture(scope="module")
def postgresql():
    with postgresql_server() as url:
        yield url


@pytest.fixture
def place(request, tmp_path, provider):
    """A new Moot on an empty database."""
    made = []

    def place(database="sqlite", **settings):
        name = f"{tmp_path.name.lower()}_{len(made)}"
        if database == "postgresql":
            url = request.getfixturevalue("postgresql")
            with psycopg.connect(url, autocommit=True) as server:
                server.execute(f'CREATE DATABASE "{name}"')
            settings["DATABASE_URL"] = f"{url.rpartition('/')[0]}/{name}"
        (folder := tmp_path / name).mkdir()
        made.append(Moot(folder, **{"MOOT_SECRET_KEY": "saved"} | provider.environment | settings))
        return made[-1]

    yield place
    for moot in made:
        moot.__exit__()


def succeed(moot, *arguments):
    result = moot.run(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def found(moot, words):
    return [item["id"] for item in moot.api.get("/sessions", params={"q": words}).json()["items"]]


def test_everything_survives_a_move_to_postgresql_and_a_backup_back(place, provider):
    laptop, team, again = place().serve(), place("postgresql"), place()
    provider.answer_all()
    session = laptop.start(rounds=1, evidence=[{"name": "costs.txt", "text": EVIDENCE}])
    shown = session.until("waiting")
    python(laptop, PEOPLE.format(url=provider.environment["OPENAI_BASE_URL"]))
    network = laptop.api.post("/networks", json={"id": "lab", "topic": "Trams"}).json()
    asked = {"name": "Ada", "invitation": network["invitations"]["members"]}
    token = laptop.api.post("/networks/lab/join", json=asked).json()["token"]
    keyed = {"Authorization": f"Bearer {token}", "Idempotency-Key": "k"}
    said = laptop.api.post("/networks/lab/messages", json={"text": EVIDENCE}, headers=keyed).json()
    refused = laptop.run("move", team.environment["DATABASE_URL"])
    assert (refused.returncode, "Stop its servers" in refused.stderr) == (4, True)
    laptop.kill("serve")
    rows = python(laptop, EVERY_ROW)

    told = succeed(laptop, "move", team.environment["DATABASE_URL"])
    assert (told.startswith("Copied 1 session,"), "Restored" in told) == (True, False)
    assert python(team, EVERY_ROW) == rows
    succeed(team, "backup", file := team.folder / "moot.backup")
    succeed(again, "restore", file)
    assert python(again, EVERY_ROW) == python(laptop, EVERY_ROW) == rows

    assert file.stat().st_mode & 0o077 == 0
    assert b"sk-lab" not in gzip.decompress(file.read_bytes())
    for moot in (team, again):
        moot.headers = laptop.headers
        assert Remote(moot.serve(), session.id).get() == shown
        assert moot.api.get(f"/sessions/{session.id}/evidence/S1/file").text == EVIDENCE
        assert moot.api.get("/networks/lab/messages", headers=keyed).json()["items"] == [said]
        assert moot.api.post("/networks/lab/messages", json={"text": "On."}).json()["id"] == 2
        assert found(moot, "tram") == [session.id]
        moot.start(rounds=1).until("waiting")
        newcomer = "print(Endpoint._meta.apps.get_model('accounts.User').objects.create().pk)"
        assert python(moot, LAB_KEY + newcomer).split() == ["sk-lab", "4"]  # 3 was deleted.
        refused = moot.run("restore", file, "--replace")
        assert (refused.returncode, "Stop its servers" in refused.stderr) == (4, True)
        moot.kill("serve")


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_is_of_one_moment_and_holds_no_writer_up(place, provider, database):
    moot, copy = place(database).serve(), place(database)
    by_hand = {"seats": [{"model": "manual"}] * 2, "model": "manual"}
    session = moot.start(**by_hand)
    python(moot, FILES.format(megabytes=1, noise=1_000_000))  # On a full pipe, the backup waits.
    events = session.events()

    command = [moot.program, "backup", "-"]
    with subprocess.Popen(command, env=moot.environment, stdout=subprocess.PIPE) as backup:
        begun = backup.stdout.read(1000)
        session.do("answer", turn="t1", text="Build it.")
        moot.start(**by_hand)
        assert backup.poll() is None
        whole = begun + backup.stdout.read()
    subprocess.run([moot.program, "restore", "-"], env=copy.environment, input=whole, check=True)

    copy.headers = moot.headers
    assert Remote(copy.serve(), session.id).events() == events
    assert found(copy, "tram") == [session.id]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_memory_does_not_grow_with_the_data(place, database):
    moot = place(database)
    succeed(moot, "restore", SAVED[0])

    def peaks():
        commands = (["backup", "file"], ["restore", "file", "--replace"])
        scripts = (PEAK.format(command=[str(moot.program), *command]) for command in commands)
        return [int(python(moot, script)) for script in scripts]

    small = peaks()
    python(moot, FILES.format(megabytes=80, noise=8))
    assert all(after - before < 40_000_000 for before, after in zip(small, peaks(), strict=True))


def test_work_in_flight_is_paused_and_no_booking_is_sent_again(place, provider):
    moot, copy = place().serve(), place(MOOT_LEASE_SECONDS=3)
    with Receiver() as receiver:
        provider.answer_all()
        trip = moot.start(format="trip", trip=REQUEST | {"offers": OFFERS})
        trip.until("waiting")
        trip.do("approve", decision="d1")
        python(moot, f"import moderator.accounts.webhook as w; w.set_webhook('{receiver.url}')")
        receiver.answering.clear()
        trip.do("book", via="webhook")
        eventually(lambda: receiver.requests, "the first booking")
        provider.script = None
        debate = moot.start(rounds=1)
        provider.call("Ada").finish("Build it.")
        provider.call("Ben").send("Too d")
        debate.when(lambda now: now["turns"][0]["status"] == "done")
        succeed(moot, "backup", file := moot.folder / "moot.backup")
        moot.kill("serve")
        provider.calls.clear()
        provider.answer_all()
        receiver.answering.set()

        said = succeed(copy, "restore", file)
        copy.headers = moot.headers
        trip, debate = Remote(copy.serve(), trip.id), Remote(copy, debate.id)
        assert trip.id in said
        assert debate.id in said
        assert (debate.get()["status"], provider.calls) == ("paused", [])
        assert "restored from a backup" in debate.get()["reason"]
        debate.do("resume")
        turns = debate.until("waiting")["turns"]

        assert [turn["text"] for turn in turns[:2]] == ["Build it.", "Ben makes a point."]
        bookings = trip.get()["bookings"]
        assert len(bookings) > 1
        assert {booking["via"] for booking in bookings} == {"person"}
        assert len(receiver.requests) == 1


def test_after_a_move_work_goes_on(place, provider):
    moot, team = place().serve(), place("postgresql", MOOT_LEASE_SECONDS=3)
    session = moot.start(rounds=1)
    provider.call("Ada")
    moot.processes["serve"].terminate()
    moot.processes["serve"].wait(30)
    provider.answer_all()

    succeed(moot, "move", team.environment["DATABASE_URL"])

    team.headers = moot.headers
    assert len(Remote(team.serve(), session.id).until("waiting")["turns"]) == 3


@pytest.mark.parametrize("file", SAVED, ids=lambda file: file.name)
def test_an_earlier_version_s_backup_is_restored_and_upgraded(place, file):
    moot = place()
    restored = moot.run("restore", file)
    assert (restored.returncode, restored.stderr) == (0, "")
    moot.headers = {"Authorization": "Bearer moot_saved"}
    [session_id] = found(moot.serve(), "tram")
    assert "four million" in moot.api.get(f"/sessions/{session_id}/evidence/S1/file").text
    assert python(moot, LAB_KEY) == "sk-lab\n"


def test_under_another_secret_key_it_says_so_and_loses_nothing(place):
    moot = place(MOOT_SECRET_KEY="another")
    assert "does not open 1 of the stored keys" in moot.run("restore", SAVED[0]).stderr
    moot.environment["MOOT_SECRET_KEY"] = "saved"
    assert python(moot, LAB_KEY) == "sk-lab\n"


def spoilt():
    whole = SAVED[0].read_bytes()
    lines = gzip.decompress(whole).splitlines(keepends=True)
    newer = json.loads(lines[0])
    newer["migrations"].append(["moot", "9999_later"])
    orphaned = b"".join(lines).replace(b'[1, "!', b'[7, "!')
    return [
        (whole[: len(whole) // 2], "damaged or cut off"),
        (whole[:-3], "damaged or cut off"),
        (whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:], "damaged or cut off"),
        (gzip.compress(b"".join(lines[:-1])), "damaged or cut off"),
        (gzip.compress(orphaned), "do not fit together"),
        (gzip.compress(json.dumps(newer).encode() + b"\n" + b"".join(lines[1:])), "newer Moot"),
        (b"question: Tram?", "not a backup"),
    ]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_refused_restore_changes_nothing(place, database):
    moot = place(database)
    succeed(moot, "restore", SAVED[0])
    succeed(moot, "token")
    rows = python(moot, EVERY_ROW)

    assert "add --replace" in moot.run("restore", SAVED[0]).stderr
    for data, cause in spoilt():
        (moot.folder / "spoilt").write_bytes(data)
        result = moot.run("restore", "spoilt", "--replace")
        assert result.returncode in (2, 4), result.stderr
        assert cause in result.stderr
    assert python(moot, EVERY_ROW) == rows
    moot.headers = {"Authorization": "Bearer moot_saved"}
    assert found(moot.serve(), "tram")


def test_a_backup_replaces_only_a_backup(place):
    moot = place()
    assert "database is empty" in moot.run("backup", "file").stderr
    succeed(moot, "migrate")
    database = moot.folder / "home/moot.sqlite3"

    assert "not a backup" in moot.run("backup", database).stderr
    assert "No such file" in moot.run("backup", "nowhere/file").stderr
    with closing(sqlite3.connect(database)) as still:
        assert still.execute("SELECT count(*) FROM django_migrations").fetchone()[0]
    assert [path.name for path in moot.folder.iterdir()] == ["home"]


def test_several_machines_can_migrate_at_once(place):
    url = (first := place("postgresql")).environment["DATABASE_URL"]
    machines = [first, *(place(DATABASE_URL=url) for _ in range(3))]
    processes = [machine.spawn("migrate") for machine in machines]
    assert [process.wait(120) for process in processes] == [0] * 4

import json
import signal
import subprocess
import sys

import pytest

from tests.support.environment import ROOT, eventually
from tests.support.processes import Moot


@pytest.fixture
def moot(server, tmp_path):
    """The command line, on the same home as a running server."""
    with Moot(tmp_path) as moot:
        moot.environment = dict(server.environment)
        (tmp_path / "tram.yaml").write_text("question: Should we build the tram?\nrounds: 1\n")
        yield moot


def test_run_prints_the_session_and_it_is_in_the_history(moot, server, provider):
    provider.answer_all()
    result = moot.run("run", "tram.yaml", "--json", "--approve")
    session = json.loads(result.stdout)

    assert (result.returncode, session["status"], len(provider.calls)) == (0, "finished", 6)
    assert server.api.get(f"/sessions/{session['id']}").json() == session

    (moot.folder / "copy.json").write_text(moot.run("export", session["id"]).stdout)
    copy = moot.run("import", "copy.json").stdout.strip()
    assert copy != session["id"]
    assert "**Answer:** Build it." in moot.run("export", copy, "--as", "md").stdout


def test_run_streams_plain_text_and_exits_3_for_a_decision(moot, provider):
    process = moot.spawn("run", "tram.yaml")
    call = provider.call("Ada").send("Trams \x1b[2Jare [red]cheap, and quiet as well")
    eventually(lambda: "Trams [2Jare [red]cheap" in moot.output("run"), "live output")
    call.finish(".")
    provider.answer_all()

    assert process.wait(30) == 3
    assert moot.output("run").count("cheap, and quiet as well.") == 1


def test_run_exits_4_and_names_the_cause_when_every_seat_fails(moot, provider):
    provider.answer_all(lambda call: call.refuse(401))
    result = moot.run("run", "tram.yaml")
    assert result.returncode == 4
    assert "rejected the API key" in result.stdout


def test_run_exits_2_and_names_the_line_of_a_bad_file(moot):
    (moot.folder / "bad.yaml").write_text("question: Tram?\nronds: 2\n")
    result = moot.run("run", "bad.yaml", "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert "bad.yaml: line 2: ronds" in result.stderr


def test_an_interrupted_run_is_left_paused(moot, server, provider):
    process = moot.spawn("run", "tram.yaml")
    provider.call("Ada")
    eventually(lambda: "opening" in moot.output("run"))
    process.send_signal(signal.SIGINT)

    assert process.wait(30) == 130
    assert [item["status"] for item in server.api.get("/sessions").json()["items"]] == ["paused"]


def test_doctor_lists_models_and_fails_on_a_bad_key(moot, provider):
    healthy = moot.run("doctor")
    moot.environment["OPENAI_API_KEY"] = "sk-wrong-0123456789"
    sick = moot.run("doctor")

    assert (healthy.returncode, sick.returncode) == (0, 1)
    assert f"New sessions use {provider.model}" in healthy.stdout
    assert "rejected the API key" in sick.stdout
    assert "sk-wrong" not in sick.stdout + sick.stderr


def test_manage_py_works_as_django_users_expect(moot):
    command = [sys.executable, ROOT / "manage.py", "showmigrations"]
    result = subprocess.run(command, env=moot.environment, capture_output=True, text=True)
    assert "[X] 0001_initial" in result.stdout

import pytest

from moderator.history.imports import import_session
from moderator.networks.seats import receivers, seating
from moderator.sessions.models import Membership, Session
from moderator.sessions.submit import submit
from moot.plugins import NotInstalled
from tests.support.jobs import run_jobs
from tests.support.networks import HIRING, found
from tests.support.seats import QUESTION, SCOUT, SEATS, Chaired, told, turns_of

NOT_YOURS = "Only the moderator of a network “lab” can seat"


def refusal(response):
    assert response.status_code == 422, response.text
    return response.text if "<" in response.text else response.json().get("error")


def starting(client, model):
    body = QUESTION | {"seats": [{}, {"model": model}]}
    return client.post("/api/sessions", body, "application/json")


def test_nobody_but_its_network_s_moderator_seats_an_agent(debate, scout, lab, outsider):
    lab.join("Rival")
    lab.ok("post", "members", username="outsider", group="members")
    Membership.objects.create(session_id=debate.id, user=outsider.user, role="moderator")
    before, rival = debate.get(), "agent:lab/Rival"

    for response in [
        starting(outsider, SCOUT),
        debate.post("commands", {"type": "add_seat", "name": "R", "model": rival}, outsider),
        debate.post("commands", {"type": "set_model", "seat": "Ada", "model": rival}, outsider),
        debate.post("forks", {"at": 3}, outsider),
    ]:
        assert NOT_YOURS in refusal(response)
    assert (debate.get(), Session.objects.count()) == (before, 1)
    assert "network “nowhere” can" in refusal(starting(outsider, "agent:nowhere/Scout"))
    without = {"at": 3, "models": {"Scout": "manual"}}
    assert debate.post("forks", without, outsider).status_code == 201
    assert len(turns_of(scout)) == 1


def test_a_preset_fills_the_form_and_gives_no_right_to_its_agents(keyed, scout, owner, outsider):
    form = {"question": "Trams?", "seat.name": ["Ada", "Scout"], "seat.model": ["", SCOUT]}
    for client, started in [(outsider, 0), (owner, 1)]:
        preset = {"name": "Scouted", "line_up": {"seats": SEATS}}
        saved = client.post("/api/presets", preset, "application/json").json()
        assert SCOUT in client.get("/", {"preset": saved["id"]}).text
        client.post("/sessions/start", form)
        assert len(turns_of(scout)) == Session.objects.count() == started


def test_a_fork_calls_the_agent_and_an_import_does_not(debate, scout, owner, outsider):
    exported = owner.get(f"/sessions/{debate.id}/export.json").content
    imported = import_session(exported, owner=outsider.user)
    again = {"type": "set_model", "seat": "Scout", "model": SCOUT}
    response = outsider.post(f"/api/sessions/{imported.pk}/commands", again, "application/json")
    assert NOT_YOURS in refusal(response)

    fork = Chaired(owner, debate.post("forks", {"at": 3, "start": True}))

    assert [turn["session"] for turn in turns_of(scout)] == [debate.id, fork.id]


def test_an_agent_that_cannot_sit_is_refused_with_the_reason(keyed, owner, lab, scout):
    lab.join("Quiet")
    lab.ok("patch", "members/Quiet", status="muted")
    lab.join("Watcher", "onlookers")
    for name, reason in [
        ("Scuot", "Did you mean “Scout”?"),
        ("Quiet", "Quiet is muted"),
        ("Watcher", "may not take a seat"),
        (owner.user.username, "has no agent"),
    ]:
        assert reason in refusal(starting(owner, f"agent:lab/{name}"))
    twice = QUESTION | {"seats": [{"model": SCOUT}, {"model": "agent:LAB/Scóut"}]}
    assert "only one seat" in refusal(owner.post("/api/sessions", twice, "application/json"))
    assert (Session.objects.count(), told(scout)) == (0, [])


def test_the_list_of_models_offers_a_moderator_the_agents_that_can_sit(owner, outsider, lab, scout):
    lab.join("Watcher", "onlookers")
    listed = owner.get("/models").text
    assert listed.count("agent:") == listed.count(f'{SCOUT}">Outside agent, not connected') == 1
    assert "agent:" not in outsider.get("/models").text


def test_an_agent_leaves_a_session_and_is_seated_again(debate, scout):
    debate.do("set_pace", pace="round")
    scout.ok("delete", f"seats/{debate.id}")
    assert (debate.get()["agents"], turns_of(scout)) == ({"Scout": "left"}, [])
    assert "Seat again" in debate.page
    assert scout.refusal("delete", f"seats/{debate.id}")[0] == 404

    debate.do("set_model", seat="Scout", model=SCOUT)
    debate.do("retry", turn="t2")

    assert told(scout) == ["seated", "turn", "unseated", "seated", "turn"]


@pytest.mark.parametrize("how", ["removed", "leaves", "deleted"])
def test_a_session_goes_on_when_its_agent_is_no_longer_in_the_network(
    debate, owner, lab, scout, how, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        if how == "removed":
            lab.ok("patch", "members/Scout", status="removed")
        elif how == "leaves":
            scout.ok("post", "leave")
        else:
            lab.ok("delete")
            assert turns_of(found(owner).join("Scout")) == []
    run_jobs()
    session = debate.get()
    assert session["turns"][1]["error"] == "Scout is no longer in its network."
    assert session["outcome"]


def test_deleting_a_session_withdraws_its_turns(debate, owner, scout):
    owner.delete(f"/api/sessions/{debate.id}")
    assert turns_of(scout) == []
    assert scout.refusal("post", f"turns/{debate.id}.t2/answer", text="Hello?")[0] == 404


@pytest.mark.parametrize(
    ("path", "change", "standing"),
    [
        ("members/Scout", {"group": "onlookers"}, "left"),
        ("", {"groups": {"members": {"seat": False}}}, "left"),
        ("members/Scout", {"status": "muted"}, "called"),
    ],
)
def test_an_agent_keeps_its_seat_only_while_its_group_may_take_one(
    debate, lab, path, change, standing, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        lab.ok("patch", path, **change)
    assert debate.get()["agents"] == {"Scout": standing}


def test_an_agent_that_is_moved_out_of_sight_of_the_thread_loses_its_seat(
    owner, keyed, django_capture_on_commit_callbacks
):
    lab = found(owner, groups=HIRING | {"advisers": {}})
    ann, pat = lab.join("Ann", "candidates"), lab.join("Pat", "panel")
    pat.say("Why?", parent=(thread := ann.say("Hire me.")))
    debate = Chaired(owner, lab.ask("post", f"threads/{thread}/session"))

    for group, standing in [("advisers", "called"), ("candidates", "left")]:
        with django_capture_on_commit_callbacks(execute=True):
            lab.ok("patch", "members/Pat", group=group)
        run_jobs()
        assert debate.get()["agents"] == {"Ann": "called", "Pat": standing}


@pytest.mark.parametrize("broken", [0, 1])
def test_a_session_that_cannot_be_read_keeps_no_agent_in_the_others(
    owner, lab, debate, broken, monkeypatch, django_capture_on_commit_callbacks
):
    both = [debate, Chaired.start(owner, seats=SEATS)]
    unreadable = both.pop(broken).id

    def submitting(session_id, *args, **keys):
        if str(session_id) == unreadable:
            raise NotInstalled("poll")
        return submit(session_id, *args, **keys)

    monkeypatch.setattr(receivers, "submit", submitting)
    with django_capture_on_commit_callbacks(execute=True):
        lab.ok("patch", "members/Scout", group="onlookers")
    assert both[0].get()["agents"] == {"Scout": "left"}


def test_an_agent_that_is_moved_while_it_is_being_seated_gets_no_seat(
    owner, keyed, lab, scout, monkeypatch
):
    def overtaken(model, actor):
        monkeypatch.setattr(seating, "agent_named", named)
        found = named(model, actor=actor)
        lab.ok("patch", "members/Scout", group="onlookers")
        return found

    named = seating.agent_named
    monkeypatch.setattr(seating, "agent_named", overtaken)
    assert "may not take a seat" in refusal(starting(owner, SCOUT))

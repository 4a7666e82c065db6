"""Who gets in, what they may see, and the pages that set it all up."""

import html
import json
import re

import pytest
from a2a import types
from a2a.utils.errors import TaskNotFoundError
from django.http import Http404
from django.test import Client

from moderator.accounts.limits import ApiRate
from moderator.accounts.models import RemoteAgent as StoredAgent
from moderator.accounts.tokens import new_token
from moderator.protocols import a2a_tasks, meetings, reports
from moderator.protocols.meetings import Caller
from moot.core.errors import Forbidden, NoToken
from moot.features.turn_controls import Answer
from moot.providers import a2a
from tests.support.jobs import run_jobs
from tests.support.members import member, person
from tests.support.people import shown_once
from tests.support.remote_agent import RemoteAgent

SEATED = [{"name": "Ada"}, {"name": "Cy"}, {"name": "Me", "model": "manual"}]


def caller(client):
    return Caller(client.user, "http://testserver")


@pytest.mark.parametrize("path", ["/mcp", "/a2a"])
def test_only_a_token_on_the_right_host_gets_in(owner, settings, monkeypatch, path):
    def status(client, body="{}", **headers):
        return client.post(path, body, "application/json", headers=headers).status_code

    by_cookie = Client()
    by_cookie.force_login(owner.user)
    assert status(by_cookie) == status(Client(), Authorization="Bearer moot_wrong") == 401
    assert status(owner, Origin="http://other.test") == status(owner, Origin="null") == 403
    assert "Bad Request" in owner.post(path, headers={"Host": "other.test"}).text
    assert status(owner, " " * 8_000_001) == 413

    settings.MOOT_API_RATE = 2
    monkeypatch.setattr("moderator.accounts.limits._api_rate", ApiRate())
    assert 429 not in (owner.get("/api/sessions").status_code, status(owner))
    assert status(owner) == 429


def test_an_assistants_token_reads_a_result_and_cannot_approve_it(concluded, owner):
    token = shown_once(owner.post("/account/tokens", {"name": "Editor", "assistant": "yes"}))
    assistant = Client(headers={"Authorization": f"Bearer {token}"})

    for path in (f"/api/sessions/{concluded.pk}/commands", "/api/networks"):
        assert assistant.post(path, {"type": "approve"}, "application/json").status_code == 401
    assert "own ASGI application" in assistant.post("/mcp", {}, "application/json").text
    result = meetings.look(Caller(owner.user, "", token), str(concluded.pk)).result()
    assert result.status == "awaiting_approval"


def test_a_session_is_its_members_and_a_task_its_callers(start, owner, outsider):
    session = start(seats=SEATED)
    viewer, reply = member(session, "viewer"), Answer(turn="t3", text="Mine.")
    with pytest.raises(Http404):
        meetings.look(caller(outsider), str(session.pk))
    with pytest.raises(Forbidden):
        meetings.answer(caller(viewer), str(session.pk), reply)

    message = types.Message(message_id="m", role="ROLE_USER", parts=[types.Part(text="Well?")])
    task = a2a_tasks.receive(caller(owner), message)
    moderator = member(task.session, "moderator")
    for act in (a2a_tasks.read, a2a_tasks.cancel):
        with pytest.raises(TaskNotFoundError):
            act(caller(moderator), str(task.pk))
    assert a2a_tasks.receive(caller(moderator), message) != task

    holder = Caller(owner.user, "", new_token(owner.user))
    owner.user.apitoken_set.all().delete()
    with pytest.raises(NoToken, match="revoked"):
        meetings.look(holder, str(session.pk))


def test_a_monthly_cap_holds_a_meeting_for_the_person(owner, keyed):
    capped = caller(person("capped", cap_tokens=10))
    standing = meetings.convene(capped, meetings.prepare({"question": "Well?"})).standing
    run_jobs()
    assert (standing.status, "cap" in standing.note, keyed.calls) == ("needs_person", True, [])


def test_a_seat_in_a_council_ranks_without_learning_who_wrote_what(start, owner, keyed):
    session = str(start(format="council", seats=SEATED).pk)
    keyed.answer_all(lambda call: call.finish("Answer: Yes\nReasons: It pays."))
    meetings.answer(caller(owner), session, Answer(turn="t3", text="Answer: No"))
    run_jobs()
    progress = meetings.look(caller(owner), session).progress()

    assert (progress.round, progress.turns) == (2, [])
    assert "It pays." in progress.your_turns[0].prompt
    assert not re.search(r"\b(Ada|Cy)\b", progress.your_turns[0].prompt)


def test_a_long_transcript_comes_in_pages_with_no_turn_twice(concluded, owner, monkeypatch):
    monkeypatch.setattr(reports, "PAGE_CHARACTERS", 40)
    meeting = meetings.look(caller(owner), str(concluded.pk))
    pages = [meeting.progress()]
    while pages[-1].more:
        pages.append(meeting.progress(pages[-1].cursor))
    turns = [[turn.turn for turn in page.turns] for page in pages]
    assert turns == [["t1", "t2"], ["t3", "t4"], ["t5"]]


def test_the_account_page_has_settings_to_paste(owner, outsider):
    def snippets(response):
        found = re.findall(r'class="snippet">(.*?)</pre>', response.text, re.DOTALL)
        return [json.loads(html.unescape(text))["mcpServers"]["moot"] for text in found]

    made = owner.post("/account/tokens", {"name": "Editor", "assistant": "yes"})
    over_http, over_stdio = snippets(made)

    assert over_http["url"] == "http://testserver/mcp"
    assert over_http["headers"] == {"Authorization": f"Bearer {shown_once(made)}"}
    assert over_stdio["args"][:3] == ["mcp", "--url", "http://testserver"]
    assert "YOUR_TOKEN" in str(snippets(owner.post("/account/tokens", {"name": "Script"})))
    assert [each["type"] for each in snippets(outsider.get("/account"))] == ["http"]


def test_an_administrator_adds_an_agent_which_then_takes_a_seat(owner, start, keyed):
    with RemoteAgent() as agent:
        form = {"name": "Our Scout", "url": agent.url, "key": "agent-key-0123"}
        for bad in [
            {"name": "a:b"},
            {"url": "ftp://x"},
            {"url": "http://me:key@x"},
            {"key": "a b"},
        ]:
            assert owner.post("/settings/a2a", form | bad).status_code == 422
        pages = owner.post("/settings/a2a", form).text + owner.get("/settings").text
        stored = str(list(StoredAgent.objects.values()))
        assert form["key"] not in pages + stored
        assert "127.0.0.1" not in stored
        assert "&lt;b&gt;Scout" in owner.post("/settings/a2a/our-scout/check").text
        assert "a2a:our-scout" in owner.get("/models").text

        session = start(seats=[{"model": "a2a:our-scout"}, {}], rounds=1)
        keyed.answer_all()
        run_jobs()
    turns = owner.get(f"/api/sessions/{session.pk}").json()["turns"]

    assert turns[0]["text"] == "The agent makes a point."
    assert "Could not reach" in owner.post("/settings/a2a/our-scout/check").text
    assert "our-scout" not in owner.post("/settings/a2a/our-scout/remove").text


def test_without_the_extra_each_place_says_how_to_get_it(owner, monkeypatch):
    monkeypatch.setattr(a2a, "find_spec", lambda name: None)
    for response in [
        owner.get("/settings"),
        owner.get("/account"),
        owner.get("/.well-known/agent-card.json"),
        owner.post("/a2a"),
        owner.post("/settings/a2a", {"name": "scout", "url": "http://agent.test"}),
    ]:
        assert "moot[a2a]" in response.text

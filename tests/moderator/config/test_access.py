"""Every route, the socket and every command, as a stranger, an outsider, a guest and each role.

A route that fits none of the rules below fails, until someone says who it is for.
"""

import re
from copy import deepcopy
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.http import Http404
from django.test import Client
from django.utils import timezone

from moderator.accounts import tokens
from moderator.library.models import Lesson, Policy, Precedent, Preset
from moderator.sessions.submit import line_up, open_session, submit
from moot.catalog import ENGINE
from moot.core.errors import Forbidden
from tests.support.jobs import run_jobs
from tests.support.members import guest, member, person, socket_viewer
from tests.support.networks import found
from tests.support.routes import routes

QUESTION, PRIVATE = "Should we buy the zeppelin?", "Kept in the library"
PRIVATE_TOPIC = "Kept in the network"
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
# Each may do all that those before it may.
RANKS = ["viewer", "commenter", "approver", "moderator", "owner"]

OPEN = r"healthz|metrics|sign-in|enter|pair|join|reset|watch|\^api/|api/(openapi\.json)?"
OPEN += r"|\.well-known/agent-card\.json"
OPEN += r"|api/networks/<network_id>/join|api/directory.*"
FOR_ADMINISTRATORS = r"(settings|team|(api/)?listings)(/.*)?"
PERSONAL = (
    r"|sign-out|estimate|models|sessions/(start|import|recordings?)?|api/sessions"
    r"|(api/)?networks/?|networks/(new|directory)"
    r"|mcp|a2a"
    r"|(api/)?(account|notices|inbox|spending|lessons|track-record|policies|precedents|presets)(/.*)?"
)
# On a route with a session's id, reading takes a viewer and anything else a moderator, except:
LEAST_RANK = {
    r"POST .*/(preview|preset|leave)": "viewer",
    r"POST .*/commands": "viewer",  # and then whatever the command takes
    r"POST approve/.*": "approver",
    r"GET .*/checks": "moderator",
    r"(POST|PATCH|DELETE) .*/members(/<username>)?": "owner",
    r"\w+ .*/link": "owner",
    r"POST .*/delete|DELETE api/sessions/<session_id>": "owner",
}
FOR_GUESTS = (
    r"sessions/<session_id>/(|changes|rows|queue|preview|dialogs/.*|evidence.*|review.*|document"
    r"|replay.*|trace|export.*)"
)
# On a route with a network's id, it takes a member (the viewer is one), except:
FOR_A_NETWORKS_MODERATOR = [
    r"(PATCH|DELETE) api/networks/<network_id>",
    r"(POST|PATCH) api/networks/<network_id>/(members|groups).*",
    r"POST api/networks/<network_id>/threads/<thread>/session",
    r"\w+ networks/<network_id>/(edit|delete|invite|groups.*|threads/<thread>/session)",
    r"POST networks/<network_id>/members/.*",
]
# A command takes a moderator, except:
COMMANDS = {
    "commenter": {"comment"},
    "approver": {
        *("approve", "reject", "ask", "book", "mark_booking", "cancel_booking"),
        *("rule_on", "rule_row", "accept_edits", "reject_edits"),
    },
    "owner": {"set_approvers"},
}


@pytest.fixture
def cast(db, keyed):
    """The session's owner is no administrator, so that no setting is ever really changed."""
    tokens.owner()
    owner, now = person("chair"), timezone.now()
    spec = {"question": QUESTION, "rounds": 1, "instruments": "off"}
    session = open_session(line_up(ENGINE.parse_spec(spec)), actor=owner.user)
    keyed.answer_all()
    run_jobs()
    people = {role: member(session, role) for role in RANKS[:-1]} | {"owner": owner}
    people |= {"outsider": person("outsider"), "guest": guest(session), "stranger": Client()}
    member(session, "viewer", "bystander")

    own = {"owner": owner.user}
    ruling = {"version": 1, "broken": [], "kept": [], "ruled_at": now, "reason": PRIVATE}
    things = {
        "session_id": session,
        "other_id": session,
        "token_id": owner.user.apitoken_set.get(),
        "lesson_id": Lesson.objects.create(**own, text=PRIVATE, origin="written", learnt_at=now),
        "policy_id": Policy.objects.create(
            **own, name=PRIVATE, version=1, rules=["x"], saved_at=now
        ),
        "precedent_id": Precedent.objects.create(**own, **ruling, session=session),
        "preset_id": Preset.objects.create(
            **own, name=PRIVATE, keys='{"format": "debate"}', saved_at=now
        ),
    }
    values = {name: str(thing.pk) for name, thing in things.items()}
    values |= {"kind": "json", "name": "rename", "turn_id": "t1", "decision_id": "d1"}
    values |= {"label": "S1.1", "source_id": "S1", "username": "bystander"}
    network = found(owner, topic=PRIVATE_TOPIC)
    network.ok("post", "members", username="viewer", group="members")
    network.say(PRIVATE_TOPIC)
    values |= {"network_id": "lab", "group": "members", "member": "Ada"}
    values |= {"plugin": "messaging", "action": "messaging.send"}
    agent = network.join("Ada").client
    return SimpleNamespace(session=session, people=people, values=values, agent=agent)


def ask(client, method, url):
    """Whatever it does is undone."""
    cookies = deepcopy(client.cookies)
    with transaction.atomic():
        response = client.generic(method, url, '{"name": "Mine"}' * (method == "PATCH"))
        transaction.set_rollback(True)
    client.cookies = cookies
    return response


def verdict(response):
    if response.status_code == 401 or response.headers.get("Location", "").startswith("/sign-in?"):
        return "sign in"
    return {403: "forbidden", 404: "hidden"}.get(response.status_code, "let in")


def expected(who, method, route, for_the_owner):
    """`for_the_owner` is "hidden" where the address names something that does not exist."""
    if who == "guest" and re.fullmatch(FOR_GUESTS, route):
        return for_the_owner
    if who in ("stranger", "guest"):
        return "sign in"
    if re.fullmatch(FOR_ADMINISTRATORS, route):
        return "hidden"
    if "<network_id>" in route:
        if who not in ("owner", "viewer"):
            return "hidden"
        moderates = any(re.fullmatch(r, f"{method} {route}") for r in FOR_A_NETWORKS_MODERATOR)
        return "forbidden" if moderates and who == "viewer" else for_the_owner
    if "<session_id>" in route:
        rules = (
            rank for rule, rank in LEAST_RANK.items() if re.fullmatch(rule, f"{method} {route}")
        )
        least = next(rules, "viewer" if method == "GET" else "moderator")
        if who == "outsider":
            return "hidden"
        return for_the_owner if RANKS.index(who) >= RANKS.index(least) else "forbidden"
    assert re.fullmatch(PERSONAL, route), f"Who is {route} for?"
    return "hidden" if "_id>" in route and who != "owner" else "let in"


def test_every_route_lets_in_those_whom_it_is_for_and_nobody_else(cast):
    wrong, owner = [], cast.people["owner"]
    by_cookie = Client()
    by_cookie.cookies = owner.cookies
    for route in routes():
        url = "/" + re.sub(r"<(\w+)>", lambda name: cast.values.get(name[1], "1"), route)
        if re.fullmatch(OPEN, route):
            assert QUESTION not in ask(Client(), "GET", url).text
            continue
        for method in METHODS:
            if (first := ask(owner, method, url)).status_code == 405:
                continue
            missing = "hidden" if first.status_code == 404 else "let in"
            for who, client in cast.people.items():
                response = first if who == "owner" else ask(client, method, url)
                got, wanted = verdict(response), expected(who, method, route, missing)
                if got != wanted or response.status_code in (429, 500):
                    wrong.append(f"{method} {route} as {who}: {response.status_code}, not {wanted}")
                if who != "owner" and PRIVATE in response.text:
                    wrong.append(f"{method} {route} shows {who} the owner's library")
                if who in ("outsider", "stranger") and QUESTION in response.text:
                    wrong.append(f"{method} {route} shows {who} the session")
                if who not in ("owner", "viewer") and PRIVATE_TOPIC in response.text:
                    wrong.append(f"{method} {route} shows {who} the network")
            as_a_member = expected("viewer", method, route, "let in") == "let in"
            for_agents = as_a_member and route.startswith("api/networks/<network_id>")
            if (verdict(ask(cast.agent, method, url)) != "sign in") != for_agents:
                wrong.append(f"{method} {route} is wrong about an agent's token")
            if route.startswith("api/") and ask(by_cookie, method, url).status_code != 401:
                wrong.append(f"{method} {route} takes a cookie")
    assert not wrong, "\n".join(wrong)


def test_every_command_takes_its_role_on_the_page_and_in_the_api(cast):
    session, wrong = cast.session, []
    for name in ENGINE.commands:
        least = next((rank for rank, names in COMMANDS.items() if name in names), "moderator")
        for who in RANKS:
            client, denied = cast.people[who], RANKS.index(who) < RANKS.index(least)
            body, path = {"type": name, "unknown": "so it does nothing"}, f"{session.pk}/commands"
            answers = {client.post(f"/api/sessions/{path}", body, "application/json").status_code}
            if denied:
                answers.add(client.post(f"/sessions/{path}", body).status_code)
            if answers != {403 if denied else 422}:
                wrong.append(f"{name} as {who}: {answers}")
    assert not wrong, "\n".join(wrong)


def test_submit_checks_for_itself_whoever_called_it(cast):
    for who, command in [
        ("outsider", {"type": "comment", "text": "Hello."}),
        ("viewer", {"type": "comment", "text": "Hello."}),
        ("commenter", {"type": "approve", "decision": "d1"}),
        ("approver", {"type": "pause"}),
    ]:
        with pytest.raises(Forbidden):
            submit(cast.session.pk, ENGINE.parse_command(command), actor=cast.people[who].user)


def test_the_socket_admits_members_and_the_links_guests(cast, start):
    def admitted(session, **how):
        let_in = set()
        for who, client in cast.people.items():
            try:
                socket_viewer(client, session, **how).check()
            except Http404:
                continue
            let_in.add(who)
        return let_in

    assert admitted(cast.session) == admitted(cast.session, by_token=True) == set(RANKS)
    for role in [*RANKS, "guest"]:
        assert admitted(cast.session, role=role) == {role}
    guest(other := start())
    assert admitted(other) == admitted(other, role="guest") == set()

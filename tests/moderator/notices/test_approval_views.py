import pytest
from django.test import Client

from moderator.history.imports import import_session
from moderator.sessions import log
from moot.features.decisions import decisions
from tests.support.environment import ROOT
from tests.support.reviews import Review
from tests.support.trips import trip

APPROVE = {"type": "approve", "revision": 0}


def link(session, decision="d1"):
    return f"/approve/{session.pk}/{decision}/"


def test_the_link_needs_a_sign_in_and_comes_back(share, team, client, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    team.al.user.set_password("correct horse battery")
    team.al.user.save()
    url = link(share())

    sign_in = client.get(url)["Location"]
    form = {"username": "al", "password": "correct horse battery"}
    page = client.post(sign_in, form, follow=True)

    assert page.redirect_chain == [(url, 302)]
    assert "Ben doubts the cost." in page.text


def test_it_says_whose_session_it_is(share, team):
    address, whose = link(share()), f"<bdi>{team.owner.user.username}</bdi>’s session"
    assert whose in team.al.get(address).text
    assert whose not in team.owner.get(address).text


def test_opening_a_link_never_approves(share, team):
    url = link(session := share()) + "?type=approve&revision=0"
    before = log.read(session.pk)
    unasked = Client(enforce_csrf_checks=True)
    unasked.force_login(team.al.user)

    for headers in ({}, {"Sec-Purpose": "prefetch"}, {"HX-Request": "true"}):
        assert team.al.get(url, headers=headers).status_code == 200
        assert team.al.head(url, headers=headers).status_code == 200
    assert team.al.post(url).status_code == 422
    assert unasked.post(url, APPROVE).status_code == 403
    assert log.read(session.pk) == before


def test_it_is_for_members_and_its_buttons_for_approvers(share, team, outsider):
    url = link(session := share())
    assert outsider.get(url).status_code == team.al.get(link(session, "d9")).status_code == 404
    assert 'value="approve"' not in team.vi.get(url).text
    assert team.vi.post(url, APPROVE).status_code == 403


def test_two_people_approve_on_it(share, team, do):
    do(team.owner, session := share(), "set_approvers", needed=2)
    first = team.al.post(link(session), APPROVE, follow=True).text
    assert "Your approval is counted" in first
    assert 'value="approve"' not in first
    assert (
        "Approved</strong> by al and bo" in team.bo.post(link(session), APPROVE, follow=True).text
    )


def test_a_page_from_before_an_edit_approves_nothing_and_shows_the_edit(share, team, do):
    do(team.owner, session := share(), "set_approvers", needed=2)
    do(team.bo, session, "approve", decision="d1", edits={"answer": "Build <half>."})

    page = team.al.post(link(session), APPROVE)

    assert page.status_code == 409
    assert "Build &lt;half&gt;." in page.text
    assert 'name="revision" value="1"' in page.text


def test_a_late_rejection_says_what_happened_and_keeps_the_reason(share, team):
    url = link(share())
    team.al.post(url, {"type": "reject", "reason": "Too dear."})
    page = team.bo.post(url, {"type": "reject", "reason": "Too loud."})

    assert page.status_code == 409
    assert "Rejected</strong> by al" in page.text
    assert "Your reason was not sent: Too loud." in page.text


@pytest.mark.parametrize(
    "name", ["committee", "council", "dual_check", "metamind", "polynthesis", "population", "tools"]
)
def test_any_formats_card_is_shown_with_no_command_of_its_own(owner, name):
    saved = (ROOT / f"tests/moot/saved/v1-{name}.json").read_bytes()
    session = import_session(saved, owner=owner.user)
    [*_, decision] = decisions(log.current_state(session))
    page = owner.get(link(session, decision.id))
    assert (page.status_code, "hx-post" in page.text) == (200, False)


def test_a_plan_is_shown_whole(share, team):
    table = trip().play()
    page = team.al.get(link(share(table))).text
    assert all(item["name"] in page for item in table.described["plan"]["items"])


def test_a_withdrawn_plan_leads_to_the_new_one(share, team, do):
    do(team.mo, session := share(trip().play()), "report_change", offer="inn", price=90)
    page = team.al.get(link(session)).text

    assert "Inn rose from €80 to €90" in page
    assert f'href="{link(session, "d2")}">See the newer plan' in page
    assert 'value="approve"' not in page


@pytest.mark.parametrize("path", ["/approve/{}/d1/", "/sessions/{}/"])
def test_a_changed_edit_is_shown_as_it_would_be_made(share, team, do, path):
    do(team.owner, session := share(Review().propose()), "set_approvers", needed=2)
    do(team.bo, session, "approve", decision="d1", edits={"text": "Steel always rusts"})
    assert "As edited:</strong> Steel always rusts" in team.al.get(path.format(session.pk)).text

import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from moderator.accounts.limits import Limit
from moderator.networks.models import Network
from tests.support.members import person
from tests.support.network_pages import done, read, send
from tests.support.networks import found

FILE = "id: lab\ntopic: Trams\ngroups:\n  panel: {}\n"


def codes_in(response):
    return list(dict.fromkeys(re.findall(r"moot_invite_[\w-]+", response.text)))


def joins(code, name="Ada", network="lab"):
    body = {"name": name, "invitation": code}
    return Client().post(f"/api/networks/{network}/join", body, "application/json")


def test_a_starting_point_makes_a_network_whose_invitations_are_shown_once(chair):
    made = chair.post("/networks/new", {"start": "hiring", "topic": "Our next Reviewer!"})
    _, code = codes_in(made)

    agent = joins(code, network="our-next-reviewer").json()
    assert (agent["you"]["group"], agent["groups"]["candidates"]["read"]) == (
        "candidates",
        ["panel"],
    )
    assert not codes_in(chair.get("/networks/our-next-reviewer/invite"))


@pytest.mark.parametrize("uploaded", [False, True])
def test_a_file_is_pasted_or_uploaded(chair, uploaded):
    file = {"text": "", "file": SimpleUploadedFile("lab.yaml", FILE.encode("utf-16"))}
    (code,) = codes_in(chair.post("/networks/new", file if uploaded else {"text": FILE}))
    assert joins(code).json()["you"]["group"] == "panel"


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"text": FILE + "rule: Be brief.\n"}, "Did you mean “rules”?"),
        ({"text": " "}, "Paste a network’s file"),
        ({"topic": " "}, "topic: this cannot be empty"),
        ({"topic": "电车"}, "none can be made from this topic"),
        ({"topic": "Trams", "id": "a b"}, "an id has up to 60"),
        ({"topic": "Trams", "start": "hirin"}, "Did you mean “hiring”?"),
    ],
)
def test_a_bad_form_names_the_cause_and_makes_nothing(chair, form, cause):
    response = chair.post("/networks/new", form)
    assert response.status_code == 422
    assert cause in response.text
    assert not Network.objects.exists()


def test_the_moderator_edits_the_network_and_members_read_it(lab, chair, joined):
    lee = joined(lab, "lee")
    form = {"topic": "Buses", "rules": "Be brief.", "admit": "at once", "depth": "7"}
    assert send(lee, "edit", **form).status_code == 403
    done(chair, "edit", **form)

    about = read(lee, "about")
    assert "Buses" in about
    assert "Be brief." in about
    assert "7 answers in a row" in about
    assert "Edit the network" not in about
    assert lee.get("/networks/lab/").headers["Location"] == "/networks/lab/broadcasts/"


def test_groups_are_added_changed_and_deleted(lab, chair):
    added = done(chair, "groups", name="guests", read=["members", "/itself"], vote="on")
    assert len(codes_in(added)) == 1
    rights = {"read": ["members", "guests"], "message": False, "post": False, "seat": False}
    assert lab.ok("get")["groups"]["guests"] == rights | {"vote": True}
    assert send(chair, "groups", name="Guests").status_code == 409

    done(chair, "groups/guests", read=["/everyone", "members"])
    assert lab.ok("get")["groups"]["guests"]["read"] is True
    done(chair, "groups/guests/delete")
    assert "at least one group" in send(chair, "groups/members/delete").text


def test_replacing_an_invitation_ends_the_old_one(lab, chair):
    (code,) = codes_in(done(chair, "groups/members/invitation"))
    assert joins(lab.invitations["members"]).status_code == 404
    assert joins(code).status_code == 201


def test_a_member_leaves_and_the_moderator_deletes(lab, chair, joined):
    lee = joined(lab, "lee")
    done(lee, "leave")
    read(lee, "messaging/", 404)
    again = {"id": "lab", "invitation": lab.invitations["members"]}
    assert "can admit you again" in lee.post("/networks/directory", again).text
    done(chair, "delete")
    assert "No networks yet" in chair.get("/networks/").text


def test_to_an_outsider_a_private_network_is_like_none(lab):
    outsider = person("outsider")

    def all_that_is_said():
        wrong = outsider.post("/networks/directory", {"id": "lab", "invitation": "x"})
        return read(outsider, "", 404), wrong.status_code, wrong.text

    private = all_that_is_said()
    assert "not its invitation" in private[2]
    assert "Trams" not in outsider.get("/networks/").text
    lab.ok("delete")
    assert all_that_is_said() == private


def test_an_open_network_is_listed_with_its_rules_and_joined_without_an_invitation(chair):
    found(chair, open=True, newcomers="members", rules="Be brief.")
    lee = person("lee")
    assert "lab · open to all" in lee.get("/networks/").text
    assert "Be brief." in lee.get("/networks/directory?id=+LAB").text

    lee.post("/networks/directory", {"id": "lab"})
    assert "No messages yet" in read(lee, "messaging/")


def test_an_administrator_lists_a_network_from_another_server(chair):
    admin = person("admin", is_superuser=True)
    admin.post("/listings/new", {"id": "lab", "topic": "Ferries", "server": "https://example.org"})

    assert "on https://example.org" in (page := chair.get("/networks/").text)
    assert "Remove" not in page
    assert "https://example.org/networks/lab/" in read(chair, "")
    admin.post("/listings/lab/delete")
    assert "Ferries" not in chair.get("/networks/").text


def test_a_person_who_keeps_giving_wrong_invitations_is_told_to_wait(chair, monkeypatch):
    limit = Limit("failed joins", 1, timedelta(minutes=10))
    monkeypatch.setattr("moderator.networks.joining.FAILED_JOINS", limit)
    form = {"id": "lab", "invitation": "wrong"}
    assert chair.post("/networks/directory", form).status_code == 404

    refused = chair.post("/networks/directory", form)

    assert refused.text == "Too many failed joins. Try again in 10 minutes."
    assert (refused.status_code, "Retry-After" in refused) == (429, True)

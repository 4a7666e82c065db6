import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from moderator.history.imports import import_session
from moderator.sessions.models import Blob, Session
from tests.support.documents import pdf
from tests.support.evidence import REPORT, file
from tests.support.jobs import run_jobs

PAGES = ["The route follows the river.", "The depot <b>floods</b> each spring."]


@pytest.fixture
def session(start, keyed, owner):
    session = start(rounds=1, evidence=[file()])
    upload = {"evidence": [SimpleUploadedFile("survey.pdf", pdf(PAGES))]}
    assert owner.post(f"/api/sessions/{session.pk}/evidence", upload).status_code == 200
    keyed.answer_all()
    run_jobs()
    return session


def test_the_api_finds_a_passage_with_its_page(owner, session):
    path = f"/api/sessions/{session.pk}/evidence"
    best = owner.get(path, {"q": "depot flooding"}).json()["items"][0]
    assert (best["id"], best["name"], best["page"]) == ("S2.2", "survey.pdf", 2)
    assert owner.get(f"{path}/S2.2").json() == best
    assert owner.get(f"{path}/S2.9").status_code == 404
    assert owner.post(path, {"other": "x"}).status_code == 422


def test_a_passage_is_shown_as_text_with_its_quotation_marked(owner, session):
    page = owner.get(f"/sessions/{session.pk}/evidence/S2.2", {"quote": "each spring"}).text
    assert "survey.pdf, page 2" in page
    assert "&lt;b&gt;floods" in page
    assert "<mark>each spring</mark>" in page


def test_a_file_comes_back_as_it_was_given_and_is_never_shown_in_place(owner, session):
    response = owner.get(f"/api/sessions/{session.pk}/evidence/S1/file")
    assert response.content == REPORT.encode()
    assert response["Content-Disposition"] == 'attachment; filename="study.md"'


@pytest.mark.parametrize("root", ["", "/api"])
def test_an_outsider_finds_nothing(owner, outsider, session, root):
    path = f"{root}/sessions/{session.pk}/evidence"
    for tail in ["?q=depot", "/S1.1", "/S1/file"]:
        assert owner.get(path + tail).status_code == 200
        assert outsider.get(path + tail).status_code == 404
    assert outsider.post(f"/api/sessions/{session.pk}/evidence").status_code == 404


def test_a_fork_and_an_import_keep_the_evidence_after_the_original_is_deleted(owner, session):
    path = f"/api/sessions/{session.pk}"
    exported = owner.get(f"/sessions/{session.pk}/export.json").content
    fork = owner.post(f"{path}/forks", {"round": 1}, "application/json").json()["id"]
    owner.delete(path)
    assert not Blob.objects.filter(session=session.pk)

    for copy in [fork, import_session(exported, owner=owner.user).pk]:
        assert owner.get(f"/api/sessions/{copy}/evidence/S1/file").content == REPORT.encode()
    Session.objects.all().delete()
    assert not Blob.objects.exists()
    assert len(json.loads(exported)["blobs"]) >= 4

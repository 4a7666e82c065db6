"""A review's panes and files, on the page and through the API."""

import base64
import codecs

import pytest

from moderator.history.exports import EXPORTS
from moderator.history.imports import import_session
from moderator.sessions.submit import submit
from moot.catalog import ENGINE
from tests.support.documents import docx
from tests.support.jobs import run_jobs
from tests.support.reviews import TEXT, critique, edit, stock

LINES = "Le café est très cher, à côté.\r\nSteel never rusts.\nUne dernière ligne, déjà écrite.\r\n"


def script(call):
    if "You are the critic" in call.text:
        return call.finish(critique("Steel never rusts"))
    author = "You are the author" in call.text
    return call.finish(edit("O1", "Steel <b>rusts</b>") if author else stock(call.text))


@pytest.fixture
def reviewed(start, keyed):
    """With edit E1 pending."""

    def reviewed(name="bridge.md", data=None):
        document = {"name": name, "base64": base64.b64encode(data or TEXT.encode()).decode()}
        session = start(format="review", document=document, rounds=1)
        keyed.answer_all(script)
        run_jobs()
        return session

    return reviewed


def do(session, client, type_, **fields):
    submit(session.pk, ENGINE.parse_command({"type": type_, **fields}), actor=client.user)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "cp1252"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")],
)
def test_a_text_file_differs_only_where_it_was_edited(reviewed, owner, mark, encoding):
    original = mark + LINES.encode(encoding)
    session = reviewed("note.txt", original)
    do(session, owner, "accept_edits", edits=["E1"])

    edited = mark + LINES.replace("never rusts", "<b>rusts</b>").encode(encoding)
    for url in (f"/sessions/{session.pk}/document", f"/api/sessions/{session.pk}/document"):
        assert owner.get(url).content == edited
        assert owner.get(f"{url}?version=1").content == original
    assert 'filename="note.txt"' in owner.get(url).headers["Content-Disposition"]


def test_a_word_file_comes_back_as_markdown_with_its_changes(reviewed, owner):
    session = reviewed("note.docx", docx(["The deck is steel.", "Steel never rusts."]))
    do(session, owner, "accept_edits", edits=["E1"])
    response = owner.get(f"/api/sessions/{session.pk}/document")
    text, _, changes = response.text.partition("# Changes made in review")
    assert ("never rusts" in text, "never rusts" in changes) == (False, True)
    assert 'filename="note.md"' in response.headers["Content-Disposition"]


def test_only_members_see_a_review_and_its_text_stays_text(reviewed, owner, outsider):
    session = reviewed()
    places = ("edits", "objections", "in-O1", "v9", "document-0", "at-9999999999999", "O7")
    paths = [*(f"review?place={place}" for place in places), "review/find?q=rusts", "document"]
    urls = [f"/sessions/{session.pk}/{path}" for path in paths]
    for url in [*urls, f"/api/sessions/{session.pk}/coverage"]:
        assert (owner.get(url).status_code, outsider.get(url).status_code) == (200, 404)
    assert "&lt;b&gt;" in owner.get(urls[0]).text
    assert owner.get(f"/api/sessions/{session.pk}/document?version=5").status_code == 422


def test_a_reply_that_ignores_the_form_is_shown_with_what_to_do(start, keyed, owner):
    session = start(format="review", document={"name": "bridge.md", "text": TEXT}, rounds=1)
    replies = iter([critique("two towers", "Nobody lives"), "Both are wrong.", "Answer: No."])
    keyed.answer_all(lambda call: call.finish(next(replies)))
    run_jobs()
    page = owner.get(session.get_absolute_url()).text
    assert page.count("Its reply did not keep to the form.") == 2
    assert "Nothing in it could be used. Redo it, or give Ben a stronger model." in page


def test_a_review_is_exported_imported_searched_and_replayed(reviewed, owner):
    session = reviewed()
    session.refresh_from_db()
    before = session.head
    do(session, owner, "accept_edits", edits=["E1"])
    run_jobs()
    session.refresh_from_db()

    assert "## Objections: fixed (1)" in EXPORTS["md"][1](session)
    assert "called the edit real" in EXPORTS["html"][1](session)
    copy = import_session(EXPORTS["json"][1](session).encode(), owner=owner.user)
    assert b"<b>rusts</b>" in owner.get(f"/api/sessions/{copy.pk}/document").content
    hits = owner.get("/api/sessions?q=false").json()["items"][0]["hits"]
    assert "O1" in [hit["row"] for hit in hits]
    then = owner.get(f"/sessions/{session.pk}/review?place=document&at={before}").text
    assert ("Steel never rusts</mark>" in then, "<button" in then) == (True, False)
    assert "Objections: fixed" in owner.get(f"/sessions/{session.pk}/trace").text

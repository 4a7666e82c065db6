from datetime import UTC, datetime
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from moderator.history import finding, summaries
from moderator.sessions.models import Job, Session, StoredEvent
from tests.support.debates import Debate
from tests.support.table import Table
from tests.support.trips import approve, trip


def said(question, *texts, **spec):
    table = Table(question=question, rounds=1, **spec)
    for seat, text in zip(("Ada", "Ben"), texts, strict=False):
        table.reply(seat, text)
    return table.play()


def hits(client, query):
    [item] = client.get("/api/sessions", {"q": query}).json()["items"]
    return [
        (h["kind"], h["row"], [p["text"] for p in h["excerpt"] if p["match"]]) for h in item["hits"]
    ]


def test_questions_turns_decisions_notes_and_lessons_are_found_with_their_place(keep, owner):
    table = said("A tram?\nIn Zürich, for 2**10.", "Speaker B forgets the **depot**.")
    [note, *_] = table.do("say", text="Mind the viaduct.")
    rollback = table.play().do("rollback", round=1, lesson="Survey the marsh first.")
    keep(table)
    lesson = next(record.seq for record in rollback if record.event.type == "lesson_learnt")

    assert hits(owner, "zurich") == [("question", "", ["Zürich"])]
    assert hits(owner, "2**10") == [("question", "", ["2**10"])]
    assert hits(owner, "forgets ben")[0] == ("turn", "t1", ["Ben", "forgets"])
    assert hits(owner, "riders")[0] == ("decision", "d1", ["Riders"])
    assert hits(owner, "viaduct") == [("note", f"a{note.seq}", ["viaduct"])]
    assert hits(owner, "marsh") == [("lesson", f"a{lesson}", ["marsh"])]
    assert {kind for kind, *_ in hits(owner, "depot marsh")} == {"turn", "lesson"}


def test_a_match_in_the_question_comes_before_a_later_one_in_a_turn(keep, found):
    keep(said("Move the depot?"))
    keep(Table(question="Other?", rounds=1).play())
    later = said("Buy buses?", "They need a depot.")
    later.do("approve", decision="d1")
    keep(later)

    assert found(q="depot") == ["Move the depot?", "Buy buses?"]
    assert found(q="depot zeppelin") == []


def test_the_index_follows_a_session_as_it_changes(keep, found, send):
    session = keep(said("A tram?"))
    send(session, "rename", title="Zeppelin")
    assert found(q="zeppelin") == ["Zeppelin"]
    send(session, "rename", title="Funicular")
    assert (found(q="zeppelin"), found(q="funicular tram")) == ([], ["Funicular"])


def test_no_search_or_filter_shows_another_users_text(keep, owner, outsider, found):
    table = said("A secret merger?", "Zebra.", model="test:hush")
    table.do("set_tags", tags=["classified"])
    session = keep(table)
    owner.post("/api/lessons", {"text": "Zebra secrets."}, "application/json")
    keep(said("Zebra crossings?"), outsider)
    assert found(q="zebra") == ["A secret merger?"]

    assert found(outsider, q="zebra") == ["Zebra crossings?"]
    for filters in ({"session": session.pk}, {"tag": "classified"}, {"model": "test:hush"}):
        assert found(outsider, q="zebra", **filters) == found(outsider, **filters) == []
    pages = outsider.get("/sessions/?q=zebra").text + outsider.get("/spending").text
    assert not any(word in pages for word in ("secret", "classified", "hush"))


def test_each_filter_narrows_the_list_and_a_search(keep, found):
    debate = Debate(question="Tram?", rounds=2, model="test:two").round(90, 10).round(90, 80).play()
    debate.do("set_tags", tags=["Q3"])
    keep(debate)
    journey = keep(approve(trip(spec={"question": "Tram tour?"})))
    Session.objects.filter(pk=journey.pk).update(
        created_at=datetime(2026, 3, 1, 23, 59, tzinfo=UTC),
        approved_at=datetime(2026, 4, 9, tzinfo=UTC),
    )

    for words in ({}, {"q": "tram"}):
        for filters in (
            {"model": "test:two"},
            {"tag": "q3"},
            {"vote": "decided"},
            {"until": "2026-02-28"},
        ):
            assert found(**words, **filters) == ["Tram?"]
        for filters in (
            {"format": "trip"},
            {"since": "2026-04-01"},
            {"status": "finished"},
            {"since": "2026-03-01", "until": "2026-03-01"},
        ):
            assert found(**words, **filters) == ["Tram tour?"]
        assert found(**words, format="trip", tag="q3") == []


@pytest.mark.parametrize(
    "query", ["status=lost", "since=soon", "tag=a%00", "session=1", f"q={'x' * 301}"]
)
def test_a_bad_filter_is_named(owner, query):
    answers = owner.get(f"/api/sessions?{query}"), owner.get(f"/sessions/?{query}")
    assert [answer.status_code for answer in answers] == [422, 422]
    assert all(f"{query.partition('=')[0]}: " in answer.text for answer in answers)


def test_an_archived_session_leaves_the_list_and_the_inbox_but_is_still_found(
    keep, owner, found, send
):
    send(session := keep(said("A tram?")), "archive")
    assert found() == owner.get("/api/inbox").json()["items"] == []
    assert "A tram?" not in owner.get("/").text
    assert found(q="tram") == found(archived="true") == ["A tram?"]
    assert found(q="tram", archived="false") == []

    send(session, "archive", archived=False)
    assert len(found()) == len(owner.get("/api/inbox").json()["items"]) == 1


def test_paging_skips_what_the_index_wrongly_offers_and_loses_nothing(keep, owner, monkeypatch):
    monkeypatch.setattr(finding, "RESULTS_A_PAGE", 2)
    monkeypatch.setattr(finding, "_MOST_READ", 3)
    for n in range(9):
        keep(Table(question=f"{n} {'東京都' if n % 2 else '東京と京都'}"))
    titles, path = [], "/api/sessions?q=東京都&format=debate"
    while path:
        page = owner.get(path).json()
        titles, path = titles + [item["title"][0] for item in page["items"]], page["next"]
    assert sorted(titles) == ["1", "3", "5", "7"]


def test_a_lesson_that_was_written_by_hand_is_found_on_the_page(owner):
    lesson = owner.post(
        "/api/lessons", {"text": "Check <b>the</b> dépôt."}, "application/json"
    ).json()
    html = owner.get("/sessions/?q=depot").text
    assert "Check &lt;b&gt;the&lt;/b&gt; <mark>dépôt</mark>." in html
    assert f"#lesson-{lesson['id']}" in html


def test_deleting_a_session_leaves_none_of_its_words_in_any_table(start, keep, owner, found):
    session = start(question="Quagga migration?", rounds=1)
    keep(said("A tram?"))
    assert found(q="quagga") == ["Quagga migration?"]

    assert owner.delete(f"/api/sessions/{session.pk}").status_code == 204

    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        stored = repr([cursor.execute(f"SELECT * FROM {table}").fetchall() for table in tables])
    assert ("uagga" in stored, "tram" in stored, Job.objects.count()) == (False, True, 0)


def test_the_page_says_when_the_index_is_behind(keep, owner, monkeypatch):
    keep(said("A tram?"))
    monkeypatch.setattr("moderator.history.list_views.PAGE_WAITS_SECONDS", -1)
    assert "yet to index 1 session" in owner.get("/sessions/?q=tram").text


def test_a_log_that_cannot_be_read_hides_no_other_session(keep, found, caplog):
    broken = keep(said("A broken tram?"))
    keep(said("A tram?"))
    StoredEvent.objects.filter(session=broken, seq=3).update(version=99)
    assert found(q="tram") == ["A tram?"]
    assert str(broken.pk) in caplog.text
    assert summaries.catch_up(Session.objects.all(), seconds=-1) == 0


def test_the_list_says_what_was_approved_and_what_had_no_answer(keep, owner):
    reopened = said("A tram?")
    reopened.do("approve", decision="d1")
    reopened.do("say", text="And the noise?")
    keep(reopened)
    assert "Not approved" not in owner.get("/sessions/").text

    dated = list(Session.objects.values_list("approved_at"))
    Session.objects.update(approved_at=None)
    import_module("moderator.sessions.migrations.0004_history").date_approvals(apps, None)
    assert list(Session.objects.values_list("approved_at")) == dated

    keep(Debate(rounds=1).round(99, 1).play())
    assert "Not approved:</span> No answer" in owner.get("/sessions/").text

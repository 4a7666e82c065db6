import pytest

from moderator.sessions import log
from moderator.sessions.models import Session
from moot.catalog import ENGINE
from tests.support.jobs import run_jobs

MARKUP = '<i x="">'


def test_the_home_form_becomes_the_session(owner, keyed):
    form = {
        "question": "Tram?",
        "seat.name": ["Ada", "Guest", ""],
        "seat.model": ["", "manual", ""],
        "seat.stance": ["for", "", ""],
        "seat.expertise": ["", "", "law"],
        "rounds": "5",
        "effort": "",
        "clerk": "openai:judge",
        "budget.usd": "",
        "budget.tokens": "9000",
        "options": "tram\r\n\r\nbus",
    }
    owner.post("/sessions/start", form)
    spec = log.current_state(Session.objects.get()).spec

    assert [(seat.name, seat.model) for seat in spec.seats] == [
        ("Ada", keyed.model),
        ("Guest", "manual"),
        ("Ben", keyed.model),
    ]
    assert (spec.model, spec.rounds, spec.budget.tokens) == ("openai:judge", 5, 9000)
    assert spec.options == ("tram", "bus")


def test_the_estimate_is_in_dollars_only_where_the_price_is_known(owner, keyed):
    assert "cost unknown" in owner.post("/estimate").text
    assert "about $" in owner.post("/estimate", {"model": "openai:gpt-4o"}).text


def test_what_people_and_models_write_stays_text_on_every_page(owner, start, keyed):
    seats = [{"name": MARKUP, "stance": MARKUP, "expertise": MARKUP}, {"model": f"openai:{MARKUP}"}]
    session = start(question=MARKUP, options=[MARKUP], seats=seats)
    url = session.get_absolute_url()
    owner.post(f"{url}commands", {"type": "say", "text": MARKUP})
    keyed.answer_all(lambda call: call.finish(f"<think>{MARKUP}</think>Speaker A {MARKUP}"))
    run_jobs()

    dialogs = ["request?row=t3", "route?row=t1", "edit?row=d1", f"seat?seat={MARKUP}", "rename"]
    for page in ["/", "/sessions/", url, f"{url}changes", *(f"{url}dialogs/{d}" for d in dialogs)]:
        html = owner.get(page).text
        assert "&lt;i x" in html, page
        assert "<i x" not in html, page


def test_changes_hold_only_the_rows_that_changed(owner, concluded):
    url = concluded.get_absolute_url()
    owner.post(f"{url}commands", {"type": "approve", "decision": "d1"})
    html = owner.get(f"{url}changes?after={concluded.head}").text

    assert 'id="d1" hx-swap-oob' in html
    assert 'id="t1"' not in html


@pytest.mark.parametrize("dialog", ["nothing", "request", "request?row=d1", "route?row=t99"])
def test_a_dialog_about_nothing_is_not_found(owner, concluded, dialog):
    assert owner.get(f"{concluded.get_absolute_url()}dialogs/{dialog}").status_code == 404


def test_viewing_changes_nothing(owner, concluded):
    owner.get(concluded.get_absolute_url())
    assert Session.objects.get().head == concluded.head


def test_no_dialog_fails_for_want_of_its_subject(owner, concluded):
    features = ENGINE.features(log.current_state(concluded))
    names = [place[7:] for f in features for place in f.templates if place.startswith("dialog:")]
    for name in names:
        for query in ("", "seat=Ada", "row=d1", "round=x"):
            url = f"{concluded.get_absolute_url()}dialogs/{name}?{query}"
            assert owner.get(url).status_code in (200, 404)

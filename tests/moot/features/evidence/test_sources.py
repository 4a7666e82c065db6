import json
from base64 import b64encode

import pytest

from moot import archive
from moot.catalog import ENGINE
from moot.core import attachments
from moot.core.errors import Conflict, Invalid
from moot.features.evidence import sources
from moot.retrieval import embeddings
from moot.runners import evidence as runner
from moot.tools.fetch import Fetched
from tests.support.evidence import REPORT, Hearing, file, long_file


def statuses(table):
    return [source["status"] for source in table.described["evidence"]]


def exported(table):
    blobs = {digest: table.store.get(digest) for digest in ENGINE.blobs(table.state)}
    return archive.dump(table.records, {}, blobs)


def test_no_seat_speaks_until_the_evidence_is_read():
    table = Hearing(working=False)
    assert (table.asked, table.state.status, statuses(table)) == ([], "running", ["reading"])
    while table.errands:
        table.run(table.errands[0])
    assert "> The line will cost 412 million" in table.prompt("Ada")


def test_a_bad_file_says_why_and_the_others_go_on(monkeypatch):
    monkeypatch.setattr(attachments, "MAX_FILE_BYTES", 1000)
    broken = {"name": "scan.pdf", "base64": b64encode(b"%PDF-1.7 and no more").decode()}
    table = Hearing(evidence=[file("empty.txt", " "), broken, long_file(), file()])

    assert statuses(table) == ["failed", "failed", "failed", "ready"]
    empty, corrupt, large, _ = (source["error"] for source in table.described["evidence"])
    assert "empty" in empty
    assert "corrupt" in corrupt or "damaged" in corrupt
    assert "too large" in large
    assert "[S4.1] study.md" in table.prompt("Ada")


def test_evidence_added_later_reaches_the_next_turn_and_withdrawn_evidence_leaves_it():
    table = Hearing(evidence=[])
    table.do("add_evidence", evidence=[file()])
    assert "412 million" not in table.prompt("Ada")
    table.play_to(2)
    assert "412 million" in table.prompt("Ada")

    table.do("remove_evidence", source="s1")
    table.reply("Ada", "Build it.")
    assert "412 million" not in table.prompt("Ben")
    assert table.refolded() == table.state


def test_the_same_file_is_added_once():
    table = Hearing()
    assert table.do("add_evidence", evidence=[file("copy.md")]) == []


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("/etc/hosts", "Only a session file can name a path"),
        ("file:///etc/hosts", "not an address"),
        ({"name": "a.txt"}, "give one of"),
        ({"text": "Words."}, "needs a name"),
        ({"name": "a.pdf", "base64": "not base64!"}, "not base64"),
    ],
)
def test_what_is_no_attachment_is_refused(given, cause):
    with pytest.raises(Invalid, match=cause):
        Hearing(evidence=[given])


def test_a_session_takes_a_hundred_sources():
    table = Hearing(working=False, evidence=[file(text=str(n)) for n in range(100)])
    with pytest.raises(Conflict, match="100 files"):
        table.do("add_evidence", evidence=[file()])


def test_a_password_in_an_address_never_reaches_the_log():
    with pytest.raises(Invalid, match="password") as caught:
        Hearing(working=False, evidence=["https://ada:hush@site.test/"])
    assert "hush" not in str(caught.value)


def test_what_would_overfill_the_session_fails_alone(monkeypatch):
    monkeypatch.setattr(sources, "MAX_SESSION_BYTES", 10_000)
    monkeypatch.setattr(sources, "MAX_PASSAGES", 3)
    monkeypatch.setattr(runner, "fetch", lambda url, _: Fetched(url, "a.txt", None, b"a" * 9_000))
    table = Hearing(evidence=[long_file(5), "https://site.test/a.txt", file()])
    long, page, _ = (source["error"] for source in table.described["evidence"])
    assert ("may have 3 in all" in long, "MB in all" in page) == (True, True)
    assert statuses(table) == ["failed", "failed", "ready"]


def test_a_source_that_is_read_again_interrupts_no_other():
    table = Hearing(working=False, evidence=[file(text=f"Part {n}.") for n in range(3)])
    table.submit(table.errands[0].crashed("It broke."))
    before = table.errands
    table.do("reread", source="S1")
    assert table.errands == before


def test_a_lost_worker_is_replaced_twice_and_then_the_moderator_can_try_again():
    table, keys = Hearing(working=False), set()
    for _ in range(3):
        keys.add(table.errands[0].key)
        table.submit(table.errands[0].lost())
    assert statuses(table) == ["failed"]

    table.do("reread", source="S1")
    assert len(keys | {table.errands[0].key}) == 4
    table.run(table.errands[0])
    assert statuses(table) == ["ready"]


def test_without_the_embedding_model_a_source_is_searched_by_keyword(monkeypatch):
    def offline(texts):
        raise embeddings.Unavailable("The model could not be downloaded.")

    monkeypatch.setattr(embeddings, "embed", offline)
    (source,) = Hearing().described["evidence"]
    assert (source["status"], source["search"]) == ("ready", "keyword")
    assert source["error"] == "The model could not be downloaded."


def test_an_export_carries_the_files_and_a_damaged_one_imports_nothing():
    table = Hearing().play()
    dumped = exported(table)
    restored = archive.restore(json.dumps(dumped).encode(), now=table.now)
    assert REPORT.encode() in restored.blobs.values()

    digest = next(iter(dumped["blobs"]))
    for blobs, cause in [({}, "missing"), (dumped["blobs"] | {digest: "AAAA"}, "altered")]:
        with pytest.raises(Invalid, match=cause):
            archive.restore(json.dumps(dumped | {"blobs": blobs}).encode(), now=table.now)


def test_a_copy_made_at_any_moment_starts_no_work():
    table = Hearing(working=False, rounds=1)
    while table.errands or table.calls:
        restored = archive.restore(json.dumps(exported(table)).encode(), now=table.now)
        assert not ENGINE.steps(restored.state)
        assert not ENGINE.steps(table.fork(at=table.state.seq).state)
        if table.errands:
            table.run(table.errands[0])
        else:
            table.report(table.calls[0], "Build it [S1.1].")
    assert table.state.status == "waiting"


def test_a_finished_session_can_be_imported_in_the_middle_of_a_search():
    table = Hearing(evidence=[], working=False, rounds=1).play()
    table.do("approve", decision="d1")
    table.do("add_evidence", evidence=[file()])
    table.run(table.errands[0])
    restored = archive.restore(json.dumps(exported(table)).encode(), now=table.now)
    assert (restored.state.status, ENGINE.steps(restored.state)) == ("finished", {})

"""Whatever it is given, a parser gives a result or a `Refusal`, and does not hang."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from moot import archive
from moot.catalog import ENGINE
from moot.core.calls import Ask
from moot.core.errors import Refusal
from moot.core.log import VERSION
from moot.core.words import storable
from moot.readers.documents import child
from moot.readers.table import read_table
from tests.fuzz.commands import random_command
from tests.fuzz.effort import SEED, TIMES, chance, some
from tests.fuzz.guards import trying
from tests.fuzz.mutation import damaged_bytes, damaged_text, damaged_value, stretched
from tests.fuzz.parsers import parsers
from tests.fuzz.playing import Player, answered, assert_it_can_be_shown, under_way
from tests.fuzz.samples import SAVED, specs
from tests.support import documents

pytestmark = pytest.mark.usefixtures("offline")

every_parser = pytest.mark.parametrize("name", parsers())


def survives(read, given):
    with trying(given), suppress(Refusal):
        read(given)


def go_on(player):
    """What was accepted can be stored and shown, and does not break the steps that follow."""
    try:
        for _ in range(3):
            for step in [step for step in player.steps if isinstance(step, Ask)][:1]:
                player.submit(player.result(step))
        for record in player.records:
            archive.read_event(json.loads(record.event.model_dump_json()), VERSION)
    except Refusal as refusal:
        raise AssertionError("it was refused too late") from refusal
    assert_it_can_be_shown(player.state)


@every_parser
def test_a_damaged_sample(name):
    parser, rng = parsers()[name], chance(name)
    parser.read(parser.samples[-1])  # Or damage would only ever meet the same refusal.
    for _ in range(12 * TIMES):
        survives(parser.read, damaged_text(rng.choice(parser.samples), rng))


@seed(SEED)
@settings(max_examples=15 * TIMES)
@given(st.text(st.characters()))
def test_any_text(text):
    for parser in parsers().values():
        survives(parser.read, text)


@pytest.mark.slow
def test_long_repetitive_texts():
    rng = chance("long")
    for name in some(parsers(), 0.4, rng) * TIMES:
        read, samples, longest = parsers()[name]
        survives(read, stretched(rng.choice(samples), rng, longest))


@pytest.mark.parametrize("name", ENGINE.formats)
def test_a_damaged_reply_never_stops_a_session(name):
    """Every reader of replies, in its place. A refusal here would leave the call open for ever."""
    rng, kinds = chance(name), answered(name)
    assert kinds, f"no saved log has a reply in a {name}"
    for calls in [*kinds.values()] * 2 * TIMES:
        state, step, text = rng.choice(calls)
        player = Player.at(state, [], {})
        with suppress(ValueError):
            text = json.dumps(damaged_value(json.loads(text), rng))
        text = storable(text if rng.random() < 0.3 else damaged_text(text, rng)).strip()
        with trying((state.call(step.turn).cue.kind, text)):
            player.submit(player.result(step, text or "?"))
            go_on(player)


def test_a_damaged_spec_is_refused_or_opens():
    rng = chance("specs")
    for spec in specs() * 3 * TIMES:
        with trying(damaged := damaged_value(spec | {"model": "test:one"}, rng)), suppress(Refusal):
            ENGINE.parse_spec(damaged)
            player = Player(**damaged)
            go_on(player)


@pytest.mark.parametrize("name", ENGINE.formats)
def test_a_damaged_command_is_refused_or_carried_out(name):
    rng = chance(name, "commands")
    starts = [change for change in under_way() if change.state.spec.format == name]
    for _ in range(20 * TIMES):
        start = rng.choice(starts)
        player, command = Player.at(start.state, [], start.blobs), random_command(start.state, rng)
        kind = command.pop("type_")
        if not isinstance(fields := damaged_value(command, rng), dict):
            continue
        with trying((kind, fields)), suppress(Refusal):
            player.submit(ENGINE.parse_command(fields | {"type": kind}), "chair")
            go_on(player)


@pytest.mark.slow
@pytest.mark.parametrize("path", SAVED, ids=lambda path: path.stem)
def test_a_damaged_export_is_refused_or_opens(path):
    rng, export = chance(path.name), json.loads(path.read_bytes())
    for _ in range(3 * TIMES):
        events = list(export["events"])
        at = rng.randrange(len(events))
        events[at] = damaged_value(events[at], rng)
        data = json.dumps(export | {"events": events}).encode()
        with trying(events[at]), suppress(Refusal):
            assert_it_can_be_shown(archive.restore(data, now=datetime.now(UTC)).state)


@pytest.mark.slow
def test_a_damaged_workbook():
    """It is read in the web process, where a document has a child process to fail in."""
    rng = chance("workbook")
    rows = [["name", "price", "day"], ["Inn", 80.5, datetime(2027, 5, 3)], ["Zoo", "=1+1", True]]  # noqa: DTZ001
    whole = documents.xlsx(Offers=rows)
    parts = documents.unzipped(whole)
    for name in [name for name in parts if "theme" not in name] * 4 * TIMES:
        part = damaged_text(parts[name], rng).encode(errors="replace")
        for data in (documents.zipped(parts | {name: part}), damaged_bytes(whole, rng)):
            with trying((name, part)), suppress(Refusal):
                read_table(data, "offers.xlsx")


@pytest.mark.slow
def test_a_damaged_document():
    rng, paragraphs = chance("documents"), ["# Fares", "They rose.", "- One", "Table 1: Costs"]
    pdf = documents.pdf(["\n\n".join([*paragraphs, "[chart]"])] * 2).decode("latin-1")
    with ZipFile(BytesIO(documents.docx(paragraphs, lambda file: file.add_table(2, 2)))) as file:
        word = {p.filename: file.read(p) for p in file.filelist if p.file_size < 20_000}
    body = word["word/document.xml"].decode()
    for _ in range(15 * TIMES):
        survives(partial(child.parse, "pdf"), damaged_text(pdf, rng).encode(errors="replace"))
        part = {"word/document.xml": damaged_text(body, rng).encode(errors="replace")}
        survives(partial(child.parse, "docx"), documents.zipped(word | part))

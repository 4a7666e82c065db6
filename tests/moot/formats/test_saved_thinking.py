"""The thinking formats read replies anew whenever they plan or show, and find stages by title.

So a change of parser, label or title would change old sessions. `test_archive` pins what the
saved logs describe, untidy replies included. This pins the rest.
"""

import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from moot import archive
from moot.catalog import ENGINE
from moot.core.state import Hold
from moot.formats.polynthesis.depth import depth_turns
from moot.formats.polynthesis.links import picked
from moot.reel import Reel
from tests.support.environment import ROOT


def records(name):
    data = (ROOT / "tests" / "moot" / "saved" / f"v1-{name}.json").read_bytes()
    return archive.restore(data, now=datetime.now(UTC)).records[: len(json.loads(data)["events"])]


@pytest.mark.parametrize("kind", ["", "-untidy"])
@pytest.mark.parametrize("name", ["metamind", "polynthesis"])
def test_an_old_session_is_asked_for_nothing_new_wherever_it_was_left(name, kind):
    reel = Reel(records(name + kind))
    for seq in reel.moments:
        assert isinstance(ENGINE.formats[name].plan(reel.state_at(seq)), Hold), seq


def test_an_old_session_shows_the_same_depth_however_its_fields_are_now_read():
    state = ENGINE.fold(records("polynthesis-untidy"))
    links = [replace(link, field="Read otherwise") for link in picked(state)]
    assert [(each.probes, each.lines) for link in links for each in depth_turns(state, link)] == [
        (False, {"Mechanism": "Pioneers alter the soil.", "Prediction": "Mornings set the day."}),
        (True, {}),
        (False, {"Mechanism": "Queues grow.", "Evidence": "routers, roads"}),
        (True, {"Weakness": "Packets do not forget.", "Rival": "Reminders."}),
    ]

import pytest

from moot.core.errors import Invalid
from moot.features.dial import LEVELS
from tests.support.table import Table


def test_auto_falls_from_attack_to_building_over_the_rounds():
    table = Table(rounds=4)
    values = [table.play_to(round_).described["contentiousness"] for round_ in (1, 2, 3, 4)]

    assert values == [0.9, 0.7, 0.5, 0.3]
    assert "Build on the points" in table.prompt("Ada")


@pytest.mark.parametrize("level", LEVELS)
def test_a_setting_changes_the_next_request_and_not_the_one_under_way(level):
    table = Table(contentiousness=0.0 if level.value else 0.9).play_to(2)
    table.do("set_contentiousness", value=level.value)
    assert level.instruction not in table.prompt("Ada")

    table.reply("Ada", "Cheap.")
    assert [one for one in LEVELS if one.instruction in table.prompt("Ben")] == [level]


def test_a_setting_that_no_turn_saw_is_shown_as_replaced():
    table = Table()
    table.do("set_contentiousness", value=0.1)
    table.do("set_contentiousness", value="auto")
    assert table.stages == ["replaced", "queued"]


@pytest.mark.parametrize("value", [1.1, -1, "hot", True, None, "nan"])
def test_a_value_off_the_dial_is_refused(value):
    with pytest.raises(Invalid, match="from 0 to 1"):
        Table().do("set_contentiousness", value=value)

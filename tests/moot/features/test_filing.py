import pytest

from moot.core.errors import Conflict, Invalid
from tests.support.table import Table


@pytest.mark.parametrize("tags", ["Q3, #Hiring ,q3,", ["hiring", "Q3"], "hiring、q3"])
def test_tags_are_one_set_however_they_are_typed(tags):
    table = Table()
    table.do("set_tags", tags=tags)
    assert table.described["tags"] == ["hiring", "q3"]
    assert table.do("set_tags", tags=["q3", "hiring"]) == []


@pytest.mark.parametrize("tags", [["x" * 41], [str(n) for n in range(21)], {"a": 1}])
def test_tags_have_limits(tags):
    with pytest.raises(Invalid, match="tags"):
        Table().do("set_tags", tags=tags)


def test_a_running_session_is_never_in_the_archive():
    table = Table(rounds=1)
    with pytest.raises(Conflict, match="Pause it"):
        table.do("archive")
    table.play().do("archive")
    assert table.described["archived"]
    assert not table.fork(at=table.state.seq).described["archived"]

    table.do("say", text="And the noise?")
    assert not table.described["archived"]

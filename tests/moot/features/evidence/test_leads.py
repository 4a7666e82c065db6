import pytest

from moot.features.evidence.citations import Checks
from moot.features.evidence.leads import Finder
from tests.support.evidence import Hearing


def leads(hearing):
    (statement,) = hearing.state.get(Checks).done["t1"].statements
    assert statement.mark == "unsupported"
    found = Finder(hearing.state).get(statement)
    return [(figures, place and place.sentence[:9]) for figures, place in found]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("The line is 412 million, up 15%.", [("15 and 412", "The line ")]),
        ("Fares bring 61%, not 7% or 70%.", [("61", "Fares are"), ("7 or 70", None)]),
        ("Zurich has 412 million passengers.", [("412", None)]),
    ],
)
def test_an_uncited_figure_leads_to_a_sentence_on_the_same_subject(said, expected):
    hearing = Hearing()
    hearing.reply("Ada", said)
    assert leads(hearing) == expected


def test_a_withdrawn_source_gives_no_lead():
    hearing = Hearing()
    hearing.reply("Ada", "The line is 412 million.")
    hearing.do("remove_evidence", source="S1")
    assert leads(hearing) == [("412", None)]

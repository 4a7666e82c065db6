"""Coded replies, and tables of personas."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from moot.core.errors import Invalid
from moot.formats.population import exports
from moot.formats.population.batches import read_answers
from moot.formats.population.diaries import Answer
from moot.formats.population.people import Society
from moot.formats.population.roster import LAYOUT, read_roster
from moot.readers.table import TableFile
from tests.support.populations import Population

BUYS, DECLINES = Answer("need", "buy", "praise"), Answer("neighbours", "no", "quiet")
PEOPLE = """\
id,name,segment,income,age,neighbours
a1,Ann Lee,Students,"12,500",19,b2; Cy
b2,Bo,students,9000,,
c3,Cy,Retired,,71,none
"""


def roster(data):
    return read_roster(TableFile("people.csv", data.encode()).sheet(LAYOUT))


@pytest.mark.parametrize(
    ("reply", "read"),
    [
        ("Here:\n```\n2. no, quiet, Neighbors\n**1** NEED BUY PRAISE\n```", (BUYS, DECLINES)),
        ("| 1 | need | buy | praise |\n3 need buy praise", (BUYS, None)),
        ('{"1": {"reason": "need", "choice": "buy", "talk": "praise"}, "2": 7}', (BUYS, None)),
        ("1 need not buy praise\n2 need buy", (None, None)),
        ("1 need buy praise\n1 need no quiet\n2 need buy praise", (None, BUYS)),
        ("0 need no quiet\n1 need buy praise", (None, None)),
    ],
)
def test_a_reply_is_read_by_number_and_never_guessed(reply, read):
    assert read_answers(reply, 2) == read


@settings(max_examples=30)
@given(st.lists(st.none() | st.builds(Answer), min_size=1, max_size=25), st.randoms(), st.data())
def test_lines_in_any_order_among_prose_give_the_answers_that_were_written(answers, rng, data):
    lines = [f"{n} {' '.join(rng.sample(each, 3))}" for n, each in enumerate(answers, 1) if each]
    lines.append(data.draw(st.sampled_from(["", "Here they are:", "```", "Most say no."])))
    rng.shuffle(lines)
    assert read_answers("\n".join(lines), len(answers)) == tuple(answers)


def test_a_table_gives_traits_incomes_and_mutual_ties():
    found = roster(PEOPLE)
    assert [(p.id, p.segment, p.income, p.traits) for p in found.people] == [
        ("a1", "Students", 12500, "age: 19"),
        ("b2", "Students", 9000, ""),
        ("c3", "Retired", None, "age: 71"),
    ]
    assert found.ties == [{1, 2}, {0}, {0}]
    assert found.remarks == ("These columns were read as traits: “age”.",)


@pytest.mark.parametrize(
    ("table", "income", "traits"),
    [
        ("id;income\n1;42.000 €\n2;9.500 €", 42000, ""),
        ("id,income\n1,42.125\n2,9.5", 42.125, ""),
        ("id,income\n1,30-40k\n2,low", None, "income: 30-40k"),
        ("id,Income (monthly)\n1,2100\n2,900", None, "Income (monthly): 2100"),
    ],
)
def test_an_income_is_a_yearly_sum_or_else_a_trait(table, income, traits):
    first = roster(table).people[0]
    assert (first.income, first.traits) == (income, traits)


def test_a_row_of_totals_is_no_persona_and_ids_may_have_been_floats():
    found = roster("id,income,knows\n1.0,500,2\n2.0,700,\nTotal,1200,")
    assert found.ties == [{1}, {0}]
    assert "“Total”, was not read" in found.remarks[0]


def test_incomes_give_the_currency_and_may_not_contradict_it():
    study = {"personas": [{"income": "£900"}, {"income": "£800"}], "segments": None, "size": None}
    table = Population(study)
    assert "Price: £9" in table.sent(table.calls[0])
    with pytest.raises(Invalid, match="one currency, not EUR and GBP"):
        Population(study | {"currency": "eur"})


def test_a_workbook_s_numbers_serve_as_ids_and_its_personas_are_asked():
    book = Workbook()
    for row in (["ID", "Salary", "Friends"], [1, 30000.5, 2], [2, 800, None]):
        book.active.append(row)
    book.save(data := io.BytesIO())
    file = TableFile("people.xlsx", data.getvalue())
    table = Population({"personas": file, "segments": None, "size": None, "reach": 1})
    assert "1. Everyone; earns 30,000.50 a year." in table.sent(table.calls[0])
    assert [each.neighbours for each in table.state.get(Society).people] == [(1,), (0,)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("b2,Bo", "A1,Bo", "row 3.*also the id in row 2"),
        ("b2; Cy", "b2; Zed", "row 2.*“Zed”.*no persona has"),
        ("b2,Bo", "b2,Cy", "several personas have"),
        ("9000", "lots", "row 3.*“lots”"),
        ("9000", "-9000", "is not an income"),
        (",19,", f",{'x' * 601},", "more than 600 characters"),
        (PEOPLE, "id\n1\n2\n", "no column tells the personas apart"),
        (PEOPLE, "id,income\n" + "1,2\n" * 5001, "5,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_table_is_refused_with_its_place(old, new, message):
    with pytest.raises(Invalid, match=message):
        roster(PEOPLE.replace(old, new))


def test_exported_personas_can_be_given_again():
    table = Population()
    [personas] = exports.tables(table.state)
    csv.writer(text := io.StringIO()).writerows([personas.header, *personas.rows()])
    found = roster(text.getvalue())
    again = [p._replace(neighbours=tuple(sorted(ties))) for p, ties in zip(*found[:2], strict=True)]
    assert tuple(again) == table.state.get(Society).people

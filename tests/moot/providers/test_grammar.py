import json
import re

import pytest

from moot.providers import grammar, shapes
from tests.support.evidence import Hearing


def form(**properties):
    return {"type": "object", "properties": properties}


def allows(schema, value):
    """Python's dialect lacks the Unicode classes."""
    pattern = grammar.regex(schema).replace(r"\p{L}\p{N}\p{Sc}", r"\w$")
    return bool(re.fullmatch(pattern, json.dumps(value, ensure_ascii=False)))


@pytest.mark.parametrize(
    ("low", "high"), [(0, 100), (1, 5), (7, 7), (19, 1203), (100, 999), (-12, 30), (-110, -9)]
)
def test_an_integer_keeps_to_its_bounds(low, high):
    pattern = re.compile(grammar.regex({"type": "integer", "minimum": low, "maximum": high}))
    assert [n for n in range(-200, 1400) if pattern.fullmatch(str(n))] == [*range(low, high + 1)]
    assert not any(map(pattern.fullmatch, ["", "01", "-0"]))


@pytest.mark.parametrize(("least", "most"), [(0, 0), (0, 2), (1, 1), (2, 4)])
def test_a_list_keeps_to_its_bounds(least, most):
    schema = {"type": "array", "minItems": least, "maxItems": most, "items": {"type": "boolean"}}
    assert [n for n in range(6) if allows(schema, [True] * n)] == [*range(least, most + 1)]


def test_properties_keep_their_order_and_choices_are_literal():
    odd = 'a "b" (c|d) $5.00+ \\ [é]?'
    schema = form(pick={"type": "string", "enum": [odd, "a.c"]}, sure={"type": "boolean"})
    assert allows(schema, {"pick": odd, "sure": False})
    assert not allows(schema, {"sure": False, "pick": odd})
    assert not allows(schema, {"pick": "abc", "sure": False})


def test_a_string_is_not_junk():
    schema = {"type": "string", "minLength": 2, "maxLength": 20}
    assert all(allows(schema, text) for text in ["No", "$5 a day.", "2027"])
    assert not any(allows(schema, text) for text in ["", "N", ", ", "No'}]", "a\nb", "a" * 40])
    assert allows({**schema, "minLength": 0}, "")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("It fits. As it stands", "It fits. As it stands"),
        ("Build it now. The buses are full", "Build it now."),
        ("No. It costs 3.5 million, or even more", "No. It costs 3.5 million"),
        ("x" * 30, "x" * 26),
    ],
)
def test_a_long_string_is_cut_at_a_sentence_or_a_word(written, kept):
    schema = form(why={"type": "array", "items": {"type": "string", "maxLength": 26}})
    assert json.loads(grammar.trimmed(json.dumps({"why": [written]}), schema)) == {"why": [kept]}


def test_a_reply_that_was_cut_off_is_left_alone():
    assert grammar.trimmed('{"why": "Bec', form(why={"type": "string"})) == '{"why": "Bec'


def test_only_a_sentence_of_the_evidence_can_be_quoted():
    pattern = re.compile(shapes.quotation(Hearing().prompt("Ada")))
    assert pattern.fullmatch('"Fares are expected to cover 61% of running costs." [S1.1] ')
    assert not pattern.fullmatch('"Fares are expected to cover 91% of running costs." [S1.1] ')
    assert shapes.quotation(Hearing(evidence=[]).prompt("Ada")) == ""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moot.retrieval.keywords import KeywordIndex

TEXTS = st.text("ab é01 ,.'²½٣电车서\u0301\0\ud800\n")


def found(query, *texts):
    return [number for number, _ in KeywordIndex(texts).rank(query, 10)]


def test_rare_words_short_texts_and_the_very_word_rank_higher():
    assert found("tram depot", "tram", "tram", "depot", "bus")[0] == 2
    assert found("tram", "a tram among many other things", "a tram") == [1, 0]
    assert found("costing", "the costs", "the costing") == [1, 0]


def test_common_words_count_only_when_there_are_no_others():
    assert found("what is the fare", "what is the time", "fares rose") == [1]
    assert found("to be", "or not to be", "fares rose") == [0]


@pytest.mark.parametrize(
    ("query", "text", "near_miss"),
    [
        ("CAFE", "Le café", "cafeteria"),
        ("strasse", "Straße", "Strauss"),
        ("studies", "one study", "student"),
        ("AI", "AI-made", "air"),
        ("трамвай", "в трамвае", "трава"),
        ("电车", "有轨电车很快", "车站停电"),
        ("车", "有轨电车", "轨道"),
        ("GDP", "中国GDP增长", "增长"),
        ("서울", "서울에서", "부산"),
        ("ترام", "الترام", "قطار"),
        ("किताब", "यह किताब है", "कि तब"),
        ("3.2.1", "Section 3.2.1.", "3.2"),
        ("12.5", "up 12,50 %", "125"),
        ("300", "in 2020 300 came", "3000"),
        ("2024", "٢٠٢٤", "202"),
    ],
)
def test_what_matches(query, text, near_miss):
    assert found(query, near_miss, text) == [1]


def test_a_number_is_found_however_it_is_grouped():
    forms = "1234567|1,234,567|1.234.567|1\u202f234\u202f567|1’234’567|12,34,567|1,234,567.00"
    texts = [f"It costs ${form}." for form in forms.split("|")]
    for form in forms.split("|"):
        assert sorted(found(form, *texts, "12345.67")) == list(range(len(texts)))


@settings(max_examples=50)
@given(st.lists(TEXTS, max_size=5), TEXTS)
def test_any_query_gives_at_most_the_limit_best_first(texts, query):
    scores = [score for _, score in KeywordIndex(texts).rank(" ".join([query, *texts]), 3)]
    assert scores == sorted(scores, reverse=True)[:3]
    assert all(score > 0 for score in scores)

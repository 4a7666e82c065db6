import pytest
from hypothesis import given
from hypothesis import strategies as st

from moot.core.errors import Invalid
from moot.search import Query, tokens


def indexed(query, text):
    known = tokens(text)
    return all(
        any(t.startswith(token) for t in known) if is_prefix else token in known
        for token, is_prefix in query.lookups
    )


def marked(query, text):
    return [piece.text for piece in Query(query).excerpt(text) if piece.match]


@pytest.mark.parametrize(
    ("query", "text", "highlighted"),
    [
        ("CAFE", "Le café ferme", ["café"]),
        ("café", "Le cafe\u0301 ferme", ["cafe\u0301"]),
        ("strasse lodz", "Die Straße nach Łódź", ["Straße", "Łódź"]),
        ("istanbul", "İSTANBUL’a", ["İSTANBUL"]),
        ("οδος", "Η ΟΔΌΣ", ["ΟΔΌΣ"]),
        ("cost", "It costs a ﬁne cost", ["costs", "cost"]),
        ("路面電車", "東京に路面電車を作るべきか", ["路面電車"]),
        ("車", "東京に路面電車を作るべきか", ["車"]),
        ("api", "新しいAPIを作る", ["API"]),
        ("รถราง", "ควรสร้างรถรางหรือไม่", ["รถราง"]),
        ("서울", "서울에서 만나요", ["서울에서"]),
        ("किताब", "यह किताबें हैं", ["किताब"]),
        ("مدرسة", "هذه مَدْرَسَة", ["مَدْرَسَة"]),
        ("قديمة", "والمدينة القديمة", ["قديمة"]),
        ("مدينة", "والمدينة القديمة", ["مدينة"]),
        ("databases", "A database, or two databases", ["database", "databases"]),
        ("c++", "Use C or C++.", ["C++"]),
        ("100%", "100 riders, 100% sure", ["100%"]),
        ("$4,000", "About $4,000, or 4", ["$4,000"]),
        ("ada's", "Ada’s point", ["Ada’s"]),
        ('"the tram?', "Build the tram", ["the", "tram"]),
        ("tram AND", "Tram and bus", ["Tram", "and"]),
        ("🚋", "Yes 🚋!", ["🚋"]),
        ('"', 'He said "no', ['"']),
    ],
)
def test_what_is_found_and_highlighted(query, text, highlighted):
    assert Query(query).matches(text)
    assert indexed(Query(query), text)
    assert marked(query, text) == highlighted


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("c++", "Use C, or B++"),
        ("10", "100 riders"),
        ("ram", "A tram"),
        ("tr%m", "A tram"),
        ("tr_m", "A tram"),
        ("tram*", "A tram"),
        ("tram OR bus", "A tram"),
        ("tram -bus", "A tram"),
        ("東京都", "東京と京都"),
    ],
)
def test_nothing_is_an_operator_or_a_wildcard(query, text):
    assert not Query(query).matches(text)


_TRICKY = st.text("abcÉß1 ._+'\"\\東京ガ\u0301\u093f\0İ½الs", max_size=30) | st.text(max_size=30)


@given(_TRICKY, st.data())
def test_the_index_never_hides_a_match_and_an_excerpt_changes_nothing(text, data):
    start, stop = sorted(data.draw(st.integers(0, len(text))) for _ in range(2))
    query = Query(text[start:stop])
    if query.matches(text):
        assert indexed(query, text)
    assert Query(text).matches(text)
    assert "".join(piece.text for piece in query.excerpt(text)) == text
    assert all(c.isalnum() or not c.isascii() for token in tokens(text) for c in token)


def test_an_excerpt_is_where_the_words_come_together():
    text = "The tram. " + "Filler words. " * 100 + "The tram costs more. " + "More filler. " * 100
    shown = "".join(piece.text for piece in Query("tram cost").excerpt(text))
    assert "The tram costs more." in shown
    assert (shown[0], shown[-1], len(shown) < 230) == ("…", "…", True)


def test_a_search_has_a_limit():
    with pytest.raises(Invalid, match="at most 300"):
        Query("x" * 301)

import random
import textwrap

import pytest

from moot.manuscripts.quotes import find_quote
from tests.support.manuscript import manuscript


@pytest.mark.parametrize(
    ("quote", "text", "found"),
    [
        ("the DAM  is safe.", "So the dam\nis safe, we say", "the dam\nis safe"),
        ("The dam is safe.", "Yes. The dam is safe. No.", "The dam is safe."),
        ('"it\'s fine" - he said', "“It’s fine”—he said.", "“It’s fine”—he said"),
        ("pages 3-5", "See pages 3--5.", "pages 3--5"),
        ("final office", "the ﬁnal oﬃce", "ﬁnal oﬃce"),
        ("增长了15%,很快", "收入增长了１５％，很快。", "增长了１５％，很快"),
        ("international law", "in inter-\nnational law", "inter-\nnational law"),
        ("well-known fact", "a well-\nknown fact", "well-\nknown fact"),
        ("a very large dam", "It is a **very** _large_ dam", "a **very** _large_ dam"),
        ("这是重要的", "这是**重要**的", "这是**重要**的"),
        ("rose 5% in Table 2", "It rose 5\\% in Table~2.", "rose 5\\% in Table~2"),
        ("The dam … is safe", "The dam, built later, is safe", "The dam, built later, is safe"),
        ("...dam [...] safe...", "The dam is safe now", "dam is safe"),
        ("wait... no", "Oh wait… no", "wait… no"),
        ("-5 degrees", "It was −5 degrees", "−5 degrees"),
        (".5 of it", "about .5 of it", ".5 of it"),
        ("café", "a cafe\u0301 here", "cafe\u0301"),
        ("one two", "> one\n> two", "one\n> two"),
    ],
)
def test_honest_copying_is_forgiven(quote, text, found):
    start, end = find_quote(quote, text)
    assert text[start:end] == found


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("5%", "up 15%"),
        ("5%", "up 1.5%"),
        ("5%", "up .5%"),
        ("5%", "a change of -5%"),
        ("-5%", "a change of 5%"),
        (">5%", "a change of 5%"),
        ("was 5%", "it was -5%"),
        ("costs 1", "costs 1,000"),
        ("costs 15", "costs 1.5"),
        ("costs 15", "costs 1 5"),
        ("is 102", "is 10²"),
        ("is 23", "is 2*3"),
        ("safe", "unsafe"),
        ("safe", "un-\nsafe"),
        ("toxic", "non-toxic"),
        ("we can", "we can’t"),
        ("the rapist", "therapist"),
        ("the cafe", "the cafe\u0301"),
        ("is safe", "is not safe"),
        ("The dam is ... safe", "The dam is not safe"),
        ("The dam ... safe", "The dam isn’t safe"),
        ("The dam ... safe", "The dam " + "is old and " * 40 + "safe"),
        ("safe ... The dam", "The dam is safe"),
        ("安全", "不安全"),
        ("水库……安全", "水库并不很安全"),
        ("五个", "十五个"),
        ("", "anything"),
        ("...", "wait..."),
    ],
)
def test_nothing_else_is(quote, text):
    assert find_quote(quote, text) is None


def test_the_nearest_occurrence_is_chosen():
    text = ("a dam" + " x" * 20_000 + " ") * 3
    step = len(text) // 3
    for near, which in [(0, 0), (step + 900, 1), (2 * step - 900, 2), (10**9, 2)]:
        assert find_quote("A dam", text, near).start == which * step


def test_any_stretch_is_found_in_a_rewrapped_copy_and_no_altered_one_is():
    words = manuscript("markdown", pages=10).text.split()
    text, chance = textwrap.fill(" ".join(words), 60), random.Random(1)
    for _ in range(200):
        at = chance.randrange(len(words) - 12)
        quoted = words[at : at + 12]
        assert find_quote(" ".join(quoted).upper(), text)
        quoted[chance.randrange(1, 11)] += chance.choice(["x", "0", " never"])
        assert find_quote(" ".join(quoted), text) is None

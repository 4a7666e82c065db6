import pytest

from moot.manuscripts.relapses import returned

NUMBER = ("The trial enrolled 1,250 patients.", "The trial enrolled 1,480 patients.")
WORD = ("The drug cures the disease in adults.", "The drug slows the disease in adults.")
DENIAL = ("The dam is safe in a flood.", "The dam is not safe in a flood.")
ORDER = ("Stress causes insomnia.", "Insomnia causes stress.")


@pytest.mark.parametrize(
    ("correction", "added", "is_back"),
    [
        (NUMBER, NUMBER[0], True),
        (NUMBER, "In all, 1250 patients were enrolled.", True),
        (NUMBER, "The trial enrolled 1,480 patients, not 1,250.", False),
        (NUMBER, "The bridge is 1,250 metres long.", False),
        (WORD, "In adults, this drug cured the disease.", True),
        (WORD, "The drug slows the disease in most adults.", False),
        (WORD, "The drug is sold to adults with the disease.", False),
        (DENIAL, "In a flood the dam remains safe.", True),
        (DENIAL, "The dam is never safe in a flood.", False),
        (ORDER, "We know that stress causes insomnia too.", True),
        (ORDER, "We know that insomnia causes stress too.", False),
        (("2", "3"), "There are 2 doors.", False),
        (("水库建于1950年。", "水库建于1962年。"), "这座水库建于1950年。", True),
    ],
)
def test_an_error_is_noticed_when_it_comes_back(correction, added, is_back):
    before = f"Opening words. {correction[1]}\n\nClosing words."
    after = f"{before}\n\n{added}"
    found = returned(*correction, before, after)
    assert [start > len(before) for start, _ in found] == [True] * is_back


@pytest.mark.parametrize("correction", [NUMBER, WORD, DENIAL, ORDER, ("2", "3")])
def test_undoing_a_correction_brings_it_back_and_making_it_does_not(correction):
    wrong, right = (f"First. Then: {words} Last." for words in correction)
    [(start, end)] = returned(*correction, right, wrong)
    assert wrong[start:end] == correction[0]
    assert returned(*correction, wrong, right) == []


def test_an_error_that_was_there_all_along_has_not_come_back():
    rest = "Other words stand here. They go on for quite a long while. Then they stop."
    before = f"{NUMBER[0]}\n\n{rest}"
    assert returned(*NUMBER, before, before.replace("The trial", "Our trial")) == []
    assert returned(*NUMBER, before, f"{rest}\n\n{NUMBER[0]}") == []


def test_one_corrected_word_is_an_error_only_in_its_own_place():
    before = "Demand rose. The dam is old."
    assert not returned("doubled", "rose", before, f"{before} The fee doubled.")
    assert returned("doubled", "rose", before, before.replace("rose", "doubled"))

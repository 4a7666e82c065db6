import random

import pytest

from moot.manuscripts.sections import sections

BODY = "Words that fill a paragraph. " * 20 + "\n\n"


@pytest.mark.parametrize(
    ("kind", "first", "second", "titles"),
    [
        ("markdown", "# **One** {#a}\n```\n# code\n```", "Two\n---", ["One", "Two"]),
        ("latex", "\\section*{\\emph{One}}\n% \\section{No}", "\\chapter[2]{Two}", ["One", "Two"]),
        ("text", "1. One\n\n1. Milk\n2. Eggs", "Chapter 2: Two", ["1. One", "Chapter 2: Two"]),
        ("pdf", "1.1 One", "第二章 水库", ["1.1 One", "第二章 水库"]),
    ],
)
def test_a_text_is_divided_at_its_headings(kind, first, second, titles):
    text = f"{first}\n\n{BODY}{second}\n\n{BODY}"
    found = sections(text, kind, 5_000)
    assert [each.title for each in found] == titles
    assert found[1].start == text.index(second)


def test_tiny_sections_are_merged_and_long_ones_split_between_paragraphs():
    text = f"# Part\n\n## Long\n\n{BODY * 5}## Last\n\n{BODY}"
    found = sections(text, "markdown", 2_000)
    assert [each.title for each in found] == ["Part (1 of 2)", "Part (2 of 2)", "Last"]
    assert text[: found[0].end].endswith("\n\n")


def test_sections_cover_any_text_and_fit():
    chance = random.Random(1)
    for _ in range(300):
        bits = ["# Head\n", "\n\n", "word ", "x" * 90, "。", "2 Title\n", "\\section{S}\n"]
        text, most = "".join(chance.choices(bits, k=chance.randrange(60))), chance.randint(1, 400)
        found = sections(text, chance.choice(["markdown", "latex", "text", "pdf"]), most)
        assert "".join(text[each.start : each.end] for each in found) == text
        assert all(0 < each.end - each.start <= most and each.title for each in found)

import random
from itertools import pairwise

import pytest

from moot.manuscripts.changes import Change, applied, changes_between
from moot.manuscripts.dependencies import downstream_of_each
from tests.support.manuscript import manuscript


def followed(text, old, new, kind):
    at = text.index(old)
    changes = [Change(at, at + len(old), new)]
    after = applied(text, changes)
    return {after[slice(*each.span)]: each for each in downstream_of_each(text, [changes], kind)[0]}


@pytest.mark.parametrize(
    ("kind", "seed"), [("latex", 1), ("latex", 2), ("markdown", 3), ("markdown", 4)]
)
def test_all_that_is_planted_is_followed_within_a_tenth_of_the_text(kind, seed):
    paper = manuscript(kind, seed=seed)
    found = followed(paper.text, *paper.edit, kind)
    assert len(paper.pages) == 140
    assert len(paper.planted) == 20
    assert [each for each in paper.planted if not any(each in passage for passage in found)] == []
    assert len(found) == 20
    assert sum(map(len, found)) < len(paper.text) / 10
    assert {each.via for each in found.values()} == {"reference", "term", "number"}


# Each case is a text in which OLD is edited. What depends on that says YES.
CASES = {
    "equation": ("latex", r"\begin{equation} x = OLD \label{e} \end{equation}¶YES \cref{a, e}.¶"
                 r"No \ref{e2}.¶% No \ref{e}"),
    "proof": ("latex", r"\begin{lemma}\label{l} One.¶OLD \end{lemma}¶\begin{proof}YES\end{proof}¶"
              r"\begin{theorem}\label{t} No. \end{theorem}¶\begin{proof}YES \ref{l}\end{proof}¶"
              r"YES \autoref{t}."),
    "section": ("latex", r"\section{A}¶\label{a}¶OLD¶\section{B}\label{b}¶YES \ref{a}¶No \ref{b}"),
    "macro": ("latex", "\\newcommand{\\rate}{OLD}\n\\def\\x{1}¶YES $\\rate$¶No \\rated, \\x, rate"),
    "symbol": ("latex", r"Let $\tau$ denote the OLD delay.¶YES $2\tau$.¶No $\theta$."),
    "anchor": ("markdown", "# The Plan¶OLD¶# Next¶[YES](#the-plan)¶[No](#next)"),
    "footnote": ("markdown", "YES[^a]¶No[^b]¶[^a]: OLD¶[^b]: Other"),
    "table": ("pdf", "| a | OLD |¶Table 4: Costs¶Table 4 shows YES.¶YES, Tables 3–5.¶"
              "No, Table 41.¶No, Figure 4."),
    "formula": ("pdf", "x = OLD (7)¶YES, Eq. (7).¶YES, by (7).¶No, Eq. (17)."),
    "unspaced": ("pdf", "No.\nLemma 3.2. It is OLD.\nTheorem 3.3 (Main). YES by Lem. 3.2.¶"
                 "YES, as\nTheorem 3.3. says¶No, Lemma 3.21."),
    "numbered": ("text", "2 Methods¶OLD¶3 Results¶YES, §2.¶YES, Section 2.¶No, Section 3."),
    "contract": ("docx", "4.2 “Business Day” means an OLD day.¶5.1 YES, two Business Days.¶"
                 "6.1 YES, under clause 5.1.¶7.1 No business today."),
    "unmarked": ("pdf", "An OLD loss is called a write-down. No.¶YES, write-downs.¶No, write."),
    "emphasis": ("markdown", "This is *very* OLD.¶No, very."),
    "abbreviation": ("text", "The usable store (US) is the OLD part.¶YES, the US.¶No, for us."),
    "aside": ("text", "We asked an OLD large language model (LLM).¶No, the LLM."),
    "glossary": ("markdown", "# Glossary¶- **Yield**: OLD flow\n- **Head**: height¶# Use¶"
                 "YES, yields.¶No, head."),
    "chinese": ("text", "定理3.2：水库是OLD。¶由定理3.2可知YES。¶由定理3.21可知。"),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_references_and_terms_are_followed(case):
    kind, text = CASES[case][0], CASES[case][1].replace("¶", "\n\n")
    found = followed(text, "OLD", "NEW", kind)
    assert ["YES" in passage for passage in found] == [True] * text.count("YES"), list(found)


@pytest.mark.parametrize(
    ("old", "same", "other"),
    [
        ("1,250 people", ["1250", "1\u202f250.0", "1.250 Leute"], ["11,250", "1,250.5", "12.50"]),
        ("1.2 million users", ["1,200,000 users"], ["1.2 users"]),
        ("2 sites", ["two sites", "a 2-site trial"], ["2 days", "Table 2 sites", "12 sites"]),
        ("15% of it", ["15 percent", "15.0 %"], ["15 days", "115%"]),
        ("n = 40", ["n=40"], ["40 days"]),
    ],
)
def test_an_old_number_is_followed_however_it_is_written(old, same, other):
    text = "\n\n".join([f"We had {old}.", *same, *other])
    assert list(followed(text, old, "none", "text")) == same


def test_only_what_really_changed_counts():
    text = "Lemma 1. It took 1,250 hours at 375 sites.\n\nAll 375.\n\nAll 1,250."
    assert followed(text, "took 1,250 hours", "took\n1,250  hours", "text") == {}
    restated = followed(
        text, "It took 1,250 hours at 375 sites", "It took 9 hours at 375 sites", "text"
    )
    assert [each.why for each in restated.values()] == ["repeats 1,250, which changed"]


def test_a_reference_to_a_removed_label_is_followed():
    found = followed("\\label{a} One.\n\nSee \\ref{a}.", "{a}", "{b}", "latex")
    assert found["See \\ref{a}."].why == "cites a, which was removed or renamed"


def test_an_indirect_flood_is_named_and_not_followed():
    text = "Lemma 1. OLD.\n\nLemma 2. By Lemma 1." + "\n\nThis rests on Lemma 2 as well." * 900
    [only] = followed(text, "OLD", "NEW", "text").values()
    assert only.why.endswith("what relies on Lemma 2 is too much to follow")


def test_any_edit_of_any_text_gives_ordered_passages():
    chance = random.Random(1)
    bits = [bit for _, text in CASES.values() for bit in text.split("¶")]
    bits += ["\n\n"] * 40 + ["\n", "1,250 ", "{", "}", "*"] * 5
    for _ in range(300):
        old = "".join(chance.choices(bits, k=chance.randrange(25)))
        start, end = sorted(chance.choices(range(len(old) + 1), k=2))
        new = old[:start] + chance.choice(bits) + old[end:]
        kind = chance.choice(["latex", "markdown", "pdf", "text"])
        spans = [
            each.span for each in downstream_of_each(old, [changes_between(old, new)], kind)[0]
        ]
        assert all(new[start:end].strip() for start, end in spans)
        assert all(one.end <= other.start for one, other in pairwise(spans))

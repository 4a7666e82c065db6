import pytest

MARKDOWN = """---
title: Trams
---
# The *plan* for C#

Costs
-----

```sh
# not a heading
![nor a figure](a.png)
```

Write `![so](a.png)` for ![Riders [2024]](riders.png).

### Risks ###
"""
LATEX = r"""\documentclass{book}
\newcommand{\topic}[1]{\section{#1}}
\begin{document}
\chapter*{Trams \& \emph{buses}}
% \section{Cut}
Up 5\%. \section[Short]{The cost of $x^{2}$\label{cost}}
\begin{verbatim}
\section{Quoted}
\end{verbatim}
\begin{figure}[t]
  \begin{subfigure}{5cm}\includegraphics{a}\caption{Left}\end{subfigure}
  \caption{Riders~a day}
\end{figure}
\input{appendix}
\end{document}
"""


def places(document):
    """Each with the first characters of the text there."""
    headings = [(h.level, h.title, document.text[h.at :][:4]) for h in document.headings]
    return headings, [(f.caption, document.text[f.at :][:4], f.image) for f in document.figures]


def test_markdown_is_kept_and_its_places_are_found(read):
    document = read(MARKDOWN, "a.md")
    assert document.text == MARKDOWN
    assert places(document) == (
        [(1, "The *plan* for C#", "# Th"), (2, "Costs", "Cost"), (3, "Risks", "### ")],
        [("Riders [2024]", "![Ri", None)],
    )


def test_latex_is_kept_and_its_places_are_found(read):
    document = read(LATEX, "a.tex")
    assert document.text == LATEX
    assert places(document) == (
        [(1, "Trams & buses", r"\cha"), (2, "The cost of $x^{2}$", r"\sec")],
        [("Riders a day", r"\beg", None)],
    )
    assert document.warnings == ("It includes other files, which were not read: appendix.",)


def test_plain_text_has_headings_where_it_numbers_or_underlines_them(read):
    text = "Trams\n=====\n\n2.1 Costs\n\n1. Buy them.\n\nFigure 2: Fares\n\nFigure 2 shows it.\n"
    assert places(read(text, "a.txt")) == (
        [(1, "Trams", "Tram"), (2, "2.1 Costs", "2.1 ")],
        [("Figure 2: Fares", "Figu", None)],
    )


@pytest.mark.parametrize(
    ("encoding", "line", "guessed"),
    [
        ("utf-8", "Café 电车", None),
        ("utf-8-sig", "Café 电车", None),
        ("utf-16", "Café 电车", None),
        ("utf-16-be", "Café 电车", None),
        ("utf-16-le", "Трамвай перевозит пассажиров каждый день.", "UTF-16"),
        ("gb18030", "有轨电车每天运送一万二千名乘客。", "GB18030"),
        ("big5", "有軌電車每天運送一萬二千名乘客。", "Big5"),
        ("shift_jis", "路面電車は毎日一万二千人の乗客を運びます。", "Shift-JIS"),
        ("cp1252", "Café “x”", "Windows-1252"),
        ("cp1252", "O elétrico não é a solução para a população.", "Windows-1252"),
        ("cp1250", "Tramwaj będzie kosztował więcej, niż zakładała rada.", "Windows-1250"),
        ("cp1251", "Трамвай перевозит пассажиров каждый день.", "Windows-1251"),
        ("cp1256", "ينقل الترام اثني عشر ألف راكب كل يوم", "Windows-1256"),
    ],
)
def test_a_text_is_read_in_its_encoding_and_can_be_written_back(read, encoding, line, guessed):
    text = f"{line}\n" + "And a plain line after it.\n" * 50
    data = text.replace("\n", "\r\n").encode(encoding)
    document = read(data, "a.txt")

    assert document.text == text
    assert document.text.replace("\n", document.newline).encode(document.encoding) == data
    assert [f"read as {guessed}." in each for each in document.warnings] == [True] * bool(guessed)


def test_mixed_line_ends_are_written_back_as_the_commonest(read):
    document = read("a\rb\rc\r\nd\n", "a.txt")
    assert (document.text, document.newline) == ("a\nb\nc\nd\n", "\r")


def test_one_bad_byte_does_not_spoil_the_rest(read):
    document = read("有轨电车很快。\n".encode() + b"\xff\n", "a.txt")
    assert document.text == "有轨电车很快。\n\ufffd\n"
    assert "the first on line 2" in document.warnings[0]


def test_a_declared_encoding_is_no_guess(read):
    sent = read("<p>€5".encode("cp1252"), "a", "text/html; charset=ISO-8859-1")
    stated = read("<html><meta charset=gb2312><p>电车".encode("gbk"), "a")
    assert [(each.text, each.warnings) for each in (sent, stated)] == [("€5", ()), ("电车", ())]

"""The parsers of text, each with real samples and the most that it can be given."""

import json
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from moderator.library import matching, presets
from moderator.sessions.markup import to_html
from moot import search
from moot.blocks import answers, conclusions
from moot.catalog import ENGINE
from moot.core import tool_words, words
from moot.evaluation.questions import read_questions
from moot.features.evidence import claims
from moot.features.instruments import concessions, polling
from moot.formats.committee import prices, ratings
from moot.formats.council.ballots import letters_in
from moot.formats.plan.drafting import read_changes
from moot.formats.population import roster
from moot.formats.review import replies as review
from moot.formats.trip.commands import OFFERS
from moot.formats.trip.rows import read_offers
from moot.manuscripts.changes import changes_between
from moot.manuscripts.dependencies import downstream_of_each
from moot.manuscripts.quotes import find_quote
from moot.manuscripts.sections import sections as sections_of
from moot.providers.thinking import ThinkSplitter
from moot.readers import strict_json
from moot.readers.documents import child, read_document
from moot.readers.session_file import read_session_file
from moot.readers.table import read_table
from moot.retrieval import keywords, passages, screening
from moot.tables import columns
from moot.tools import calculator
from tests.fuzz.samples import examples
from tests.support import committees, debates, reviews
from tests.support.manuscript import manuscript

REPLY = 200_000  # a pasted reply's limit, and more than a model may send


class Parser(NamedTuple):
    read: Callable
    samples: Sequence[str]
    longest: int = REPLY


def _of_a_file(read):
    return lambda text: read(text.encode(errors="surrogatepass"))


def _of_a_reply(read):
    """The runner has already replaced what cannot be stored."""
    return lambda text: read(words.storable(text))


def _table(layout, read):
    return _of_a_file(lambda data: read(read_table(data, "table.csv", layout)[0]))


def _cell(text):
    for reader in (columns.amounts, columns.dates):
        columns.attempt(reader([text, "1"]), text)


def _think_tags(text):
    splitter = ThinkSplitter()
    for start in range(0, len(text), 7):
        splitter.feed(text[start : start + 7])
    return splitter.text, splitter.thinking


def _search(text):
    query = search.Query(text)
    return query.lookups, query.excerpt(text), query.matches(reviews.TEXT)


def _evidence(name, data):
    document, _ = read_document(data, name)
    document = screening.screened(document, name, date(2025, 6, 1))
    texts = [document.text[start:end] for start, end in passages.split(document)]
    keywords.KeywordIndex(texts).rank(document.text[:200], 3)


def _in_a_child(kind, text):
    return child.parse(kind, text.encode())


def _revision(kind, text):
    revised = text.replace("1", "2", 1)
    sections_of(text, kind, 500)
    find_quote(text[10:90].upper(), text)
    downstream_of_each(text, [changes_between(text, revised)], kind)


def _review_reply(text):
    return review.points(text), review.rulings(text, ["O1"], {"edit": "edit"}), review.bare(text)


_MARKDOWN = (
    "# Costs\n\n> **So** [S1.2] and *[a](https://a.example)* ![b](c)\n\n1. `x`\n   - $a^{2}$ and "
    "\\(\\frac{1}{\\sqrt[3]{2}}\\)\n\n$$\\begin{pmatrix}1&2\\\\3&4\\end{pmatrix}$$\n\n"
    "| a | b |\n|:-|-:|\n| $5 | ~~6~~ |\n\n```python\nprint('a', 1)\n```\n"
)
_HTML = (
    '<html><head><title>A</title><meta charset="utf-8"></head><body><h1>Fares</h1><p>Up <b>5%</b>'
    '</p><ol start="3"><li>One</li></ol><table><tr><th colspan="2">a</th></tr><tr><td rowspan="2">'
    "1</td><td>2</td></tr></table><pre>x</pre><figure><figcaption>Figure 1</figcaption></figure>"
)
_CITING = 'It “rose 11% to 482 million” [S1.1, S2.3-5]. As [S1.2] says: "we may". So $4.5bn (S1).'
_DATED = "Published: 3 March 2025\n\nOn 2024-11-02 sales rose 4%. In Q3 2026 we will open.\n"
_PEOPLE = 'id,segment,age,income,knows\na,Students,21,"12,000",b\nb,Retired,70,24000,a\n'
_QUESTIONS = [
    'question,options,answer\nWhat is 2 + 2?,"3|4",4\nWhy?,,Because\n',
    json.dumps({"question": "Which?", "choices": ["a", "b"], "answer": "b"}) + "\n",
]
_CELLS = ["1,234.50", "(€1.234,5)", "12%", "3.5k USD", "2027-05-03", "3/5/27", "3 May 2027 14:30"]
_SUMS = ["(14 * 85) * 0.9 + 3 × 240", "2^10 / sqrt(16) - 15%", "-1/3 + 1e3"]


@cache
def parsers():
    files = examples("*.yaml")
    texts = {kind: manuscript(kind, pages=3).text[:6000] for kind in ("latex", "markdown")}
    of_files = {
        "session file": (partial(read_session_file, parse=ENGINE.parse_spec), files, 1_000_000),
        "preset file": (presets.read_file, files),
        "question file": (read_questions, _QUESTIONS),
        "Markdown evidence": (partial(_evidence, "a.md"), [*examples("*.md"), _DATED]),
        "LaTeX evidence": (partial(_evidence, "a.tex"), [texts["latex"]]),
    }
    of_replies = {
        "Markdown": (to_html, [_MARKDOWN]),
        "think tags": (_think_tags, ["<think>Hm.</think>\n\nSo <thinking>a</thinking> b"]),
        "tool call": (partial(tool_words.read_call, mark="CALL"), ['So.\nCALL sum {"a": [1, 2]}']),
        "citations": (lambda text: list(claims.checkable(text)), [_CITING]),
        "words": (lambda text: (words.sentences(text), words.evidence(text)), [_MARKDOWN]),
        "lesson": (matching.keywords, ["The decision on “trams” went badly: cost it."], 2000),
        "belief": (
            partial(polling.read, candidates=debates.OPTIONS, fixed=False),
            [debates.belief(70), "1. build: 70%\n| wait | 0.3 |"],
        ),
        "concessions": (concessions.read, ["1. **Kept:** The route.\nBecause: So.\nPosition: No"]),
        "answer": (answers.read_answer, ["Reasons: 2 + 2.\nAnswer: $1,234.5 million", "3/4"]),
        "conclusion": (conclusions.read_conclusion, [debates.REFUSAL, committees.memo()]),
        "rating": (ratings.read_rating, [committees.memo()]),
        "ballot": (letters_in, ["1. Response B\n2nd: Response A (close)", "B > A > C"]),
        "plan": (read_changes, ['{"tasks": [{"name": "Sweep", "takes": 10, "who": ["Al"]}]}']),
        "review": (_review_reply, [reviews.critique("Steel"), reviews.edit("O1", "new", "old")]),
        "HTML": (partial(_in_a_child, "html"), [_HTML]),
        "CSV evidence": (partial(_in_a_child, "csv"), examples("expenses.csv")),
        **{f"{k} revision": (partial(_revision, k), [text]) for k, text in texts.items()},
    }
    return {
        "JSON": Parser(strict_json.loads, [debates.belief(70), _QUESTIONS[1]]),
        "cell": Parser(_cell, _CELLS),
        "calculator": Parser(calculator.calculate, _SUMS, calculator.MAX_LENGTH),
        "search": Parser(_search, ['"Café trams" 4,250 東京 it’s C++'], search.MAX_QUERY),
        "offers": Parser(
            _table(OFFERS, partial(read_offers, currency="EUR", rates={})), examples("lisbon.csv")
        ),
        "prices": Parser(
            _table(prices.LAYOUT, partial(prices.read_history, as_of=None)),
            [committees.PRICES[:1500]],
        ),
        "personas": Parser(_table(roster.LAYOUT, roster.read_roster), [_PEOPLE]),
        **{name: Parser(_of_a_file(read), *rest) for name, (read, *rest) in of_files.items()},
        **{name: Parser(_of_a_reply(read), *rest) for name, (read, *rest) in of_replies.items()},
    }

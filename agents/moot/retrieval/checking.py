"""Checking a turn's quotations and figures against the evidence."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from moot.core.words import clipped
from moot.features.evidence.citations import Citation, Statement, Verdict
from moot.features.evidence.claims import Label, Quotation, Sentence, checkable, figures_in
from moot.features.evidence.excerpts import Excerpt
from moot.manuscripts.quotes import find_quote
from moot.retrieval.corpus import Corpus

_SHOWN = 400
_EDITORIAL = re.compile(r"\[([^\W\d])\](?=\w)| ?\[sic\]")  # as in "[t]he"
_POWERS = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}


@dataclass(frozen=True)
class Checker:
    corpus: Corpus
    heard: str  # all that the seat was sent
    stated: str  # what the moderator said, whose figures need no source
    calculated: Sequence[str]  # the results of its calculations
    browsed: bool = False  # Its provider showed it pages that Moot never saw.

    def statements(self, text: str) -> list[Statement]:
        return [found for sentence in checkable(text) if (found := self._statement(sentence))]

    def _statement(self, sentence: Sentence) -> Statement | None:
        quoted = list(filter(None, map(self._quotation, sentence.quotations)))
        covered = {label for q in sentence.quotations for label in q.labels if q.attached}
        bare = [self._bare(label) for label in sentence.labels if label not in covered]
        citations = [
            *quoted,
            *(c for c in bare if c.flagged or c.cited not in {q.cited for q in quoted}),
        ]
        passages = [self._passage(c.passage) for c in citations if c.passage and not c.flagged]
        known = self._stated_figures.union(*(figures_in(p.text) for p in passages if p))
        unsourced = sentence.figures - known
        computed = {figure for figure in unsourced if self._was_calculated(figure, sentence.text)}
        loose = unsourced - computed
        if not (citations or unsourced):
            return None
        mark: Literal["sourced", "computed", "unsupported"] = "computed" if computed else "sourced"
        if loose or any(citation.flagged for citation in citations):
            mark = "unsupported"
        return Statement(
            text=clipped(sentence.text, _SHOWN),
            mark=mark,
            citations=tuple(citations),
            loose=tuple(
                f"{figure:,}" if figure > 9999 else str(figure) for figure in sorted(loose)
            ),
        )

    def _quotation(self, quotation: Quotation) -> Citation | None:
        words, labels = quotation.words, quotation.labels
        if found := self._find(words, labels) or self._find(_EDITORIAL.sub(r"\1", words), labels):
            excerpt, label = found
            verdict: Verdict = "found" if label or not labels else "elsewhere"
            return _citation(verdict, [label] if label else labels, excerpt, words)
        if not quotation.attached and (self.browsed or find_quote(words, self.heard)):
            return None  # It quotes the discussion, or may quote the web.
        if not labels:
            return Citation(verdict="untraced", quote=words)
        return _citation("missing", labels, self._passage(str(labels[0])), words)

    def _find(self, words: str, labels: Sequence[Label]) -> tuple[Excerpt, Label | None] | None:
        """Where it is, and the label that says so if one does."""
        elsewhere = None
        cited = [label for label in labels if label.source in self.corpus.volumes]
        others = (Label(s, None) for s in self.corpus.volumes if s not in {c.source for c in cited})
        for label in [*cited, *others]:
            volume = self.corpus.volumes[label.source]
            passages, number = volume.text.passages, label.number or 0
            start, end = passages[number - 1] if 1 <= number <= len(passages) else (0, 0)
            if span := find_quote(words, volume.text.document.text, (start + end) // 2):
                within = span.start < end and span.end > start
                excerpt = volume.excerpt(number) if within else volume.excerpt_at(span.start)
                if excerpt and label in cited and (within or label.number is None):
                    return excerpt, label
                elsewhere = elsewhere or excerpt
        return (elsewhere, None) if elsewhere else None

    def _bare(self, label: Label) -> Citation:
        if excerpt := self._passage(str(label)):
            return _citation("cited", [label], excerpt)
        if label.number is None and (volume := self.corpus.volumes.get(label.source)):
            return Citation(verdict="cited", cited=str(label), place=volume.name)
        return _citation("no passage", [label], None)

    def _passage(self, label: str) -> Excerpt | None:
        source, _, number = label.partition(".")
        volume = self.corpus.volumes.get(source)
        return volume.excerpt(int(number)) if volume and number else None

    @cached_property
    def _stated_figures(self) -> frozenset[Decimal]:
        return figures_in(self.stated)

    def _was_calculated(self, figure: Decimal, sentence: str) -> bool:
        """As it is, or rounded, or as a percentage, or in the millions that the sentence names."""
        shifts = [0, 2, *(-power for word, power in _POWERS.items() if word in sentence)]
        half = Decimal(5).scaleb(int(figure.as_tuple().exponent) - 1)
        results = (value for result in self.calculated for value in figures_in(result))
        return any(abs(value.scaleb(by) - figure) <= half for value in results for by in shifts)


def _citation(
    verdict: Verdict, labels: Iterable[Label], excerpt: Excerpt | None, quote: str = ""
) -> Citation:
    cited = ", ".join(map(str, labels))
    if not excerpt:
        return Citation(verdict=verdict, cited=cited, quote=quote)
    return Citation(
        verdict=verdict, cited=cited, quote=quote, passage=excerpt.id, place=excerpt.place
    )

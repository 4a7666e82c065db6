"""Which passages depend on an edit: those that cite, use or repeat what it touched, and so on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from moot.core.documents import Kind
from moot.manuscripts import definitions, references
from moot.manuscripts.changes import Change, Span, applied, changes_between, landings
from moot.manuscripts.paragraphs import Spans, paragraphs
from moot.manuscripts.quantities import Quantity, marks, quantities
from moot.manuscripts.sections import Head, headings

Via = Literal["reference", "term", "number"]

SHARE = 0.1  # of the text: indirect dependents are followed until the whole comes to this
SMALL = 12_000  # characters, which are never too many
_FEW = 5  # citations of a whole chapter, beyond which they say little about one edit in it
_LONGEST_STATEMENT = 60  # paragraphs
_COMMENT = re.compile(r"(?<!\\)%.*")
_GLOSSARY = re.compile(r"(?i)glossary|definitions|terminology|notation|abbreviations|术语")


class Dependent(NamedTuple):
    span: Span
    via: Via
    key: str
    why: str


class _Name(NamedTuple):
    """What a stretch of the text gives the rest a way to rely on."""

    via: Via
    key: str
    scope: Span
    kind: str = ""
    proof: Span | None = None

    @property
    def shown(self) -> str:
        return f"“{self.key}”" if self.via == "term" else self.key


def downstream_of_each(
    old_text: str, revisions: Sequence[Sequence[Change]], kind: Kind
) -> list[list[Dependent]]:
    """Paragraphs of the new text, in order. Revisions made together share one reading of it."""
    owned = [(change, n) for n, changes in enumerate(revisions) for change in changes]
    owned.sort(key=lambda pair: (pair[0].start, pair[0].end))
    changes = [change for change, _ in owned]
    old, new = _Text(old_text, kind), _Text(applied(old_text, changes), kind)
    edits: list[list[tuple[Span, Span]]] = [[] for _ in revisions]
    for (change, n), landed in zip(owned, landings(changes), strict=True):
        edits[n] += _edits(old_text, change, landed.start)
    return [_dependents(old, new, own) if own else [] for own in edits]


def _dependents(old: "_Text", new: "_Text", edits: list[tuple[Span, Span]]) -> list[Dependent]:
    trail = _Trail(new)
    before, after = Spans(was for was, _ in edits), Spans(now for _, now in edits)
    for name in new.changed(after, new):
        trail.follow(name, "which changed")
    for name in old.changed(before, new):
        if (name.via, name.key) not in new.named:
            trail.follow(name._replace(proof=None), "which was removed or renamed")
        elif name.kind == "Section" or name.via == "term":
            trail.follow(name, "which changed")
        else:
            trail.follow(new.named[name.via, name.key][0], "which changed")
    for was, now in edits:
        kept = {(each.value, each.unit) for each in new.numbers_at(now)}
        for number in old.numbers_at(was):
            if (number.value, number.unit) not in kept:
                trail.repeat(number.shown, marks(number, old.text), after)
    trail.go_on(max(SMALL, int(len(new.text) * SHARE)))
    return [trail.found[n] for n in sorted(trail.found)]


def _edits(text: str, change: Change, at: int) -> Iterator[tuple[Span, Span]]:
    """The words that really changed, before and after. A change may restate much that did not."""
    was = text[change.start : change.end]
    fine = changes_between(was, change.text) if was.split() != change.text.split() else []
    for (start, end, words), now in zip(fine, landings(fine), strict=True):
        if words.strip() or was[start:end].strip():
            yield Span(change.start + start, change.start + end), Span(at + now.start, at + now.end)


class _Text:
    def __init__(self, text: str, kind: Kind) -> None:
        self.text = _COMMENT.sub(lambda c: " " * len(c[0]), text) if kind == "latex" else text
        self.kind = kind

    @cached_property
    def names(self) -> list[_Name]:
        text, heads = self.text, self._heads
        targets = references.targets(text, self.paragraphs, heads)
        formal = [span for name, span in references.environments(text) if name.startswith("def")]
        formal += [target.scope for target in targets if target.kind == "Definition"]
        ends = [*(head.line.start for head in heads), len(text)][1:]
        glossaries = Spans(
            Span(head.line.end, end)
            for head, end in zip(heads, ends, strict=True)
            if _GLOSSARY.search(head.title)
        )
        terms = definitions.defined(text, self.paragraphs, sorted(set(formal)), glossaries)
        names = [_Name("reference", *target) for target in targets]
        return list(dict.fromkeys([*names, *(_Name("term", *term) for term in terms)]))

    @cached_property
    def _heads(self) -> list[Head]:
        return headings(self.text, self.kind)

    @cached_property
    def paragraphs(self) -> Spans:
        starts = (head.line.start for head in self._heads)
        return paragraphs(self.text, [*starts, *references.openings(self.text)])

    @cached_property
    def named(self) -> dict[tuple[Via, str], list[_Name]]:
        named = defaultdict(list)
        for name in self.names:
            named[name.via, name.key].append(name)
        return dict(named)

    @cached_property
    def citations(self) -> dict[str, list[Span]]:
        cited = defaultdict(list)
        for key, span in references.citations(self.text):
            cited[key].append(span)
        return dict(cited)

    @cached_property
    def numbers(self) -> list[Quantity]:
        """Without those that only name something, as in "Table 4"."""
        naming = {n for spans in self.citations.values() for span in spans for n in range(*span)}
        naming.update(head.line.start + n for head in self._heads for n in range(8))
        return [each for each in quantities(self.text) if each.span.start not in naming]

    @cached_property
    def _number_spans(self) -> Spans:
        return Spans(number.span for number in self.numbers)

    def numbers_at(self, span: Span) -> list[Quantity]:
        return [self.numbers[n] for n in self._number_spans.touching(span)]

    @cached_property
    def marked(self) -> dict[str, list[Span]]:
        places = defaultdict(list)
        for number in self.numbers:
            for mark in marks(number, self.text):
                places[mark].append(Span(number.span.start, number.span.start + len(number.shown)))
        return dict(places)

    @cached_property
    def _words(self) -> tuple[list[str], dict[str, list[int]]]:
        """Each paragraph's stems as one string, and the paragraphs that have each stem."""
        lines, having = [], defaultdict(list)
        for n, (start, end) in enumerate(self.paragraphs):
            stems = definitions.stems(self.text[start:end])
            lines.append(f" {' '.join(stems)} ")
            for stem in set(stems):
                having[stem].append(n)
        return lines, having

    @cached_property
    def stated(self) -> dict[int, list[_Name]]:
        """By paragraph, the statements that it is part of or proves."""
        stated = defaultdict(list)
        for name in self.names:
            if name.kind != "Section":
                for span in filter(None, (name.scope, name.proof)):
                    for n in self.paragraphs.touching(span)[:_LONGEST_STATEMENT]:
                        stated[n].append(name)
        return stated

    def users(self, name: _Name) -> list[int]:
        """The paragraphs that cite or use it, apart from its own."""
        if name.via == "reference":
            spans = self.citations.get(name.key, [])
            found = [n for span in spans for n in self.paragraphs.touching(span)]
        else:
            (lines, having), stems = self._words, definitions.stems(name.key)
            rarest = min((having.get(stem, []) for stem in stems), key=len, default=[])
            phrase = f" {' '.join(stems)} "
            found = [n for n in rarest if phrase in lines[n]]
        own = set()
        for each in self.named.get((name.via, name.key), [])[:1]:
            inside = self.paragraphs.touching(each.scope)
            own = set(inside[:1] if each.kind == "Section" else inside)
        return [n for n in dict.fromkeys(found) if n not in own]

    def changed(self, edits: Spans, cited_in: "_Text") -> Iterator[_Name]:
        """The names whose words were edited. Of sections, the smallest and those seldom cited."""
        reach = Span(edits[0].start, edits[-1].end)
        touched = [
            name
            for name in self.names
            if _overlap(reach, name.scope)
            if any(_overlap(edits[n], name.scope) for n in edits.touching(name.scope)[:3])
        ]
        starts = sorted({name.scope.start for name in touched if name.kind == "Section"})
        following = dict(pairwise(starts))
        for name in touched:
            start, end = name.scope
            outer = name.kind == "Section" and following.get(start, end) < end
            if not outer or len(cited_in.citations.get(name.key, [])) <= _FEW:
                yield name


def _overlap(edit: Span, scope: Span) -> bool:
    return edit.start < scope.end and scope.start < edit.end


class _Trail:
    def __init__(self, text: _Text) -> None:
        self.text = text
        self.found: dict[int, Dependent] = {}
        self._followed: set[tuple[str, str]] = set()
        self._fresh: list[int] = []
        self._size = 0

    def follow(self, name: _Name, because: str) -> None:
        if (name.via, name.key) in self._followed:
            return
        self._followed.add((name.via, name.key))
        verb = "uses" if name.via == "term" else "cites"
        self._add(self.text.users(name), name.via, name.key, f"{verb} {name.shown}, {because}")
        if name.proof:
            proof = self.text.paragraphs.touching(name.proof)
            self._add(proof, name.via, name.key, f"proves {name.shown}, {because}")

    def repeat(self, shown: str, its_marks: set[str], edits: Spans) -> None:
        for mark in sorted(its_marks):
            if ("number", mark) not in self._followed:
                self._followed.add(("number", mark))
                for span in self.text.marked.get(mark, []):
                    if not edits.touching(span):
                        places = self.text.paragraphs.touching(span)
                        self._add(places, "number", shown, f"repeats {shown}, which changed")

    def go_on(self, most: int) -> None:
        """From each dependent to what relies on it in turn, the nearest and rarest first."""
        stated = self.text.stated
        while self._fresh:
            reached, self._fresh = self._fresh, []
            names = {(name.via, name.key): (name, n) for n in reached for name in stated[n]}
            due = [pair for key, pair in names.items() if key not in self._followed]
            for name, n in sorted(due, key=lambda pair: self._cost(pair[0])):
                source = self.found[n]
                if self._size + (cost := self._cost(name)) <= most or not cost:
                    shown = f"“{source.key}”" if source.via == "term" else source.key
                    self.follow(name, f"which depends on {shown}")
                else:
                    self._followed.add((name.via, name.key))
                    why = f"{source.why}; what relies on {name.shown} is too much to follow"
                    self.found[n] = source if "; " in source.why else source._replace(why=why)

    def _cost(self, name: _Name) -> int:
        spans = (self.text.paragraphs[n] for n in self.text.users(name) if n not in self.found)
        return sum(end - start for start, end in spans)

    def _add(self, numbers: Iterable[int], via: Via, key: str, why: str) -> None:
        for n in numbers:
            if n not in self.found:
                span = self.text.paragraphs[n]
                self.found[n] = Dependent(span, via, key, why)
                self._fresh.append(n)
                self._size += span.end - span.start

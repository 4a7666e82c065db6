"""Carrying everything that points into the text over to its next version."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from moot.formats.review.ledger import Check, Edit, Job, Ledger, Objection, Picture
from moot.formats.review.passages import merged, without
from moot.manuscripts.changes import Change, Moves, Span, landings
from moot.manuscripts.quotes import find_quote

_NEW_MATTER = 600  # characters; a longer insertion counts as unread
_DISTINCTIVE = 40  # characters
_BLANK = "\N{OBJECT REPLACEMENT CHARACTER}"

Placed = TypeVar("Placed", Edit, Check, Picture)


def carried(ledger: Ledger, changes: Sequence[Change], seq: int) -> Ledger:
    moves, written = Moves(changes), list(landings(changes))
    new_matter = [span for span in written if span.end - span.start > _NEW_MATTER]

    def region(spans: Iterable[Span]) -> tuple[Span, ...]:
        """Both ends move by one rule, so that regions which met still do."""
        ends = (Span(moves.border(start), moves.border(end)) for start, end in spans)
        return tuple(span for span in ends if span.start < span.end)

    def placed(old: Placed) -> Placed:
        return replace(old, span=moves.span(old.span))

    def objection(old: Objection) -> Objection:
        if not (span := old.span):
            return old
        altered = seq if moves.alter(span) else old.altered
        return replace(old, span=moves.span(span), altered=altered)

    def job(old: Job) -> Job:
        if not (old.read or old.plan.stretch or old.plan.numbered):
            return old
        read = region(old.read)
        for span in new_matter:
            read = without(read, span)
        stretch = old.plan.stretch and moves.span(old.plan.stretch)
        numbered = tuple(map(moves.span, old.plan.numbered))
        plan = old.plan.model_copy(update={"stretch": stretch, "numbered": numbered})
        return replace(old, plan=plan, read=read)

    def unread(spans: tuple[Span, ...]) -> tuple[Span, ...]:
        spans = region(spans)
        for span in new_matter if ledger.passes == 1 and spans else ():
            spans = (*without(spans, span), span)
        return spans

    return replace(
        ledger,
        objections={key: objection(each) for key, each in ledger.objections.items()},
        edits={key: placed(each) for key, each in ledger.edits.items()},
        checks={key: placed(each) for key, each in ledger.checks.items()},
        pictures=tuple(map(placed, ledger.pictures)),
        jobs={key: job(each) for key, each in ledger.jobs.items()},
        unread={seat: unread(spans) for seat, spans in ledger.unread.items()},
        rewritten=merged([*map(moves.span, ledger.rewritten), *written]),
    )


def found_again(
    ledger: Ledger, before: str, changes: Sequence[Change], after: str
) -> Iterator[tuple[str, Span]]:
    """To a comparison, a passage that was moved is one deleted and another added."""
    moves, (at, written) = Moves(changes), _only_what_was_written(changes, after)
    for objection in ledger.standing:
        old = objection.placed
        if old and not moves.alter(old):
            continue
        words = before[old.start : old.end] if old else objection.quote
        now = moves.span(old) if old else Span(0, 0)
        if words.split() == after[now.start : now.end].split():
            continue
        distinctive = len(words) > _DISTINCTIVE
        if not (distinctive or now.start == now.end):
            continue
        if span := find_quote(words, written, now.start - at):
            yield objection.id, Span(at + span.start, at + span.end)
        elif distinctive and (start := written.find(words)) >= 0:  # It ends inside a word.
            yield objection.id, Span(at + start, at + start + len(words))


def _only_what_was_written(changes: Sequence[Change], after: str) -> tuple[int, str]:
    """Where it starts, and the text with the rest blanked out.

    A twin that was there all along is not the passage.
    """
    spans = merged(landings(changes), _DISTINCTIVE)
    first = done = spans[0].start if spans else 0
    pieces = []
    for start, end in spans:
        pieces += [_BLANK * (start - done), after[start:end]]
        done = end
    return first, "".join(pieces)

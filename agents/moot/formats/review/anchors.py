"""Carrying everything that points into the text over to its next version."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from moot.formats.review.ledger import Job, Ledger, Objection
from moot.formats.review.passages import merged, without
from moot.manuscripts.changes import Change, Span, moved

_NEW_MATTER = 600  # characters; a longer insertion counts as unread


def carried(ledger: Ledger, changes: Sequence[Change], undo: Sequence[Change], seq: int) -> Ledger:
    written = [Span(change.start, change.end) for change in undo]
    new_matter = [span for span in written if span.end - span.start > _NEW_MATTER]

    def region(spans: Iterable[Span]) -> tuple[Span, ...]:
        """Both ends move by one rule, so that regions which met still do."""
        ends = (Span(*(_point(at, changes) for at in span)) for span in spans)
        return tuple(span for span in ends if span.start < span.end)

    def objection(old: Objection) -> Objection:
        if not (span := old.span):
            return old
        hit = any(change.start < span.end and span.start < change.end for change in changes)
        return replace(old, span=moved(span, changes), altered=seq if hit else old.altered)

    def job(old: Job) -> Job:
        if not (old.read or old.plan.stretch or old.plan.numbered):
            return old
        read = region(old.read)
        for span in new_matter:
            read = without(read, span)
        stretch = old.plan.stretch and moved(old.plan.stretch, changes)
        numbered = tuple(moved(span, changes) for span in old.plan.numbered)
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
        edits={key: replace(e, span=moved(e.span, changes)) for key, e in ledger.edits.items()},
        checks={
            key: replace(check, span=moved(check.span, changes))
            for key, check in ledger.checks.items()
        },
        pictures=tuple(replace(each, span=moved(each.span, changes)) for each in ledger.pictures),
        jobs={key: job(each) for key, each in ledger.jobs.items()},
        unread={seat: unread(spans) for seat, spans in ledger.unread.items()},
        rewritten=merged([*(moved(span, changes) for span in ledger.rewritten), *written]),
    )


def _point(at: int, changes: Sequence[Change]) -> int:
    """Text that is put in at a border goes to the region before it."""
    shift = 0
    for start, end, text in changes:
        if at == 0 or at < start or at == start < end:
            break
        at, shift = max(at, end), shift + len(text) - (end - start)
    return at + shift

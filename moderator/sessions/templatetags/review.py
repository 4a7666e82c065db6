"""What a review's templates need beyond its view."""

from functools import lru_cache

from django.http import Http404
from django.template import Context, Library
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from moot.core.state import Seat, State
from moot.core.values import parse
from moot.formats.review import casting, coverage, diffs
from moot.formats.review.dossiers import DID
from moot.formats.review.ledger import Edit, Ledger, Objection, Remark
from moot.formats.review.manuscript import Manuscript
from moot.formats.review.objections import Pointing
from moot.formats.review.passages import trimmed
from moot.manuscripts.changes import Span, word_diff

register = Library()

_TAGS = {"same": "span", "removed": "del", "added": "ins"}


@register.filter
@lru_cache(maxsize=256)
def diff(hunk: diffs.Hunk) -> SafeString:
    pieces = ((_TAGS[kind], text) for kind, text in word_diff(*hunk))
    return format_html_join("", "<{0}>{1}</{0}>", pieces)


@register.filter
def in_context(edit: Edit, state: State) -> diffs.Hunk:
    return diffs.in_context(state, edit)


@register.filter
def section_of(span: Span, state: State) -> str:
    return coverage.title_at(state, span.start)


@register.filter
def extent(span: Span, state: State) -> str:
    ends = (coverage.title_at(state, at) for at in (span.start, span.end - 1))
    return " to ".join(f"“{title}”" for title in dict.fromkeys(ends))


@register.filter
def words_of(span: Span, state: State) -> str:
    return state.get(Manuscript).of(span)


@register.filter
def did(remark: Remark) -> str:
    return DID[remark.kind]


@register.filter
def role_title(seat: Seat) -> str:
    return casting.ROLES[casting.role_of(seat)].title


@register.filter
def answerer(objection: Objection, state: State) -> str:
    seat = casting.author_for(state, objection.by)
    return seat.name if seat else ""


@register.simple_tag(takes_context=True)
def named(context: Context, kind: str) -> Objection | Edit:
    """The objection or the edit that a dialog was opened for."""
    ledger = context["state"].get(Ledger)
    table = ledger.edits if kind == "edit" else ledger.objections
    found: Objection | Edit | None = table.get(context["request"].GET.get(kind))
    if not found:
        raise Http404
    return found


@register.simple_tag(takes_context=True)
def selected(context: Context) -> Span | None:
    """The passage that a dialog was opened for, in the latest version."""
    query, state = context["request"].GET, context["state"]
    given = {key: query[key] for key in ("start", "end", "version") if key in query}
    span = parse(Pointing, {"type": "", **given}).passage(state)
    return span and trimmed(state.get(Manuscript).text, span)

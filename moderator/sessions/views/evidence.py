"""Searching a session's evidence and reading it."""

from itertools import pairwise
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from moderator.sessions import log
from moderator.sessions.blobs import StoredBlobs
from moderator.sessions.files import file_response
from moderator.sessions.forms import query_number
from moderator.sessions.models import Session
from moderator.sessions.visits import open_to_guests, visit
from moot.core.state import State
from moot.core.words import terms
from moot.features.evidence.citations import Checks
from moot.features.evidence.claims import labels_in
from moot.features.evidence.excerpts import Excerpt
from moot.features.evidence.sources import Source, evidence, sources
from moot.manuscripts.quotes import find_quote
from moot.retrieval.corpus import Volume
from moot.runners.evidence import corpus_of, search_in
from moot.search import MAX_QUERY, Query

RESULTS = 10
_AROUND = 2  # passages on each side, where there are no pages


def _source(state: State, source_id: str) -> Source:
    if not (source := sources(state).get(source_id)) or not source.file:
        raise Http404("There is no such source.")
    return source


def passage_of(session: Session, label: str) -> tuple[Source, Volume, Excerpt]:
    state = log.current_state(session)
    source_id, number = next(iter(labels_in(label)), ("", None))
    source, ready = _source(state, source_id), evidence(state)
    corpus = corpus_of(ready if source in ready else [source], StoredBlobs(session.pk))
    volume = corpus.volumes.get(source.id)
    if not volume or not (excerpt := volume.excerpt(1 if number is None else number)):
        raise Http404("There is no such passage.")
    return source, volume, excerpt


def _quote(state: State, turn: str, label: str) -> str:
    check = state.get(Checks).done.get(turn)
    citations = (
        c for statement in (check.statements if check else ()) for c in statement.citations
    )
    return next((c.quote for c in citations if c.quote and c.passage == label), "")


@open_to_guests
@require_GET
def passage(request: HttpRequest, session_id: UUID, label: str) -> HttpResponse:
    session = visit(request, session_id).session
    try:
        source, volume, excerpt = passage_of(session, label)
    except Http404:
        return render(request, "features/evidence/no_passage.html", {"label": label})
    turn = request.GET.get("turn", "")
    quote = request.GET.get("quote") or _quote(log.current_state(session), turn, excerpt.id)
    text, spans = volume.text.document.text, volume.text.passages
    shown = volume.around(excerpt.number, _AROUND)
    start, end = spans[shown[0] - 1][0], spans[shown[-1] - 1][1]
    cited = range(*spans[excerpt.number - 1])
    found = find_quote(quote, text, cited.start) if quote else None
    marked = range(*found) if found and found.start < end and found.end > start else range(0)
    cuts = {start, end, cited.start, cited.stop, *((marked.start, marked.stop) if marked else ())}
    context = {
        "console_url": session.get_absolute_url(),
        "source": source,
        "excerpt": excerpt,
        "quote": quote,
        "quoted": bool(marked),
        "pieces": [(text[a:b], a in cited, a in marked) for a, b in pairwise(sorted(cuts))],
        "previous": shown[0] - 1,
        "next": shown[-1] + 1 if shown[-1] < len(spans) else None,
    }
    return render(request, "features/evidence/passage.html", context)


@open_to_guests
@require_GET
def results(request: HttpRequest, session_id: UUID) -> HttpResponse:
    here, moment = visit(request, session_id), query_number(request, "at")
    session = here.session
    state, query = log.state_at(session, moment), request.GET.get("q", "").strip()[:MAX_QUERY]
    found = search_in(state, StoredBlobs(session.pk), query, RESULTS) if query else []
    words = Query(" ".join(w for w in query.split() if terms(w) or not w.isalpha())[:MAX_QUERY])
    context = {
        "console_url": session.get_absolute_url(),
        "state": state,
        "query": query,
        "results": [(each, words.excerpt(" ".join(each.text.split()))) for each in found],
        "can_moderate": not moment and "moderate" in here.allowed,
    }
    return render(request, "features/evidence/results.html", context)


@open_to_guests
@require_GET
def download(request: HttpRequest, session_id: str, source_id: str) -> HttpResponse:
    """The file as it was given. It is never shown in place, since it may be a page of script."""
    session = visit(request, session_id).session
    source = _source(log.current_state(session), source_id)
    return file_response(source.name, StoredBlobs(session.pk).get(source.file or ""))

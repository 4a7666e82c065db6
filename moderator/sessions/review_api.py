"""A review's document and coverage, in the API."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Router
from pydantic import BaseModel

from moderator.sessions.schemas import Cursor
from moderator.sessions.views.review import document_file, visit_review
from moot.formats.review import coverage

router = Router()


class SectionObject(BaseModel):
    number: int
    title: str
    start: int
    end: int
    read_by: list[str]
    partly_read_by: list[str]
    open_objections: int


class FigureObject(BaseModel):
    caption: str
    seen_by: list[str]


class CoverageObject(BaseModel):
    sections: list[SectionObject]
    figures: list[FigureObject]


@router.get("/sessions/{session_id}/document")
def get_document(request: HttpRequest, session_id: str, version: Cursor = 0) -> HttpResponse:
    """A review's document as a file. By default, the latest version."""
    return document_file(request, session_id, version)


@router.get("/sessions/{session_id}/coverage", response=CoverageObject)
def get_coverage(request: HttpRequest, session_id: str) -> dict[str, Any]:
    """A review's sections and figures, with the seats that have read each."""
    _, state = visit_review(request, session_id)
    sections = [
        cell.section._asdict()
        | {"number": cell.number, "open_objections": cell.open}
        | {"read_by": cell.readers, "partly_read_by": cell.partly}
        for cell in coverage.cells(state)
    ]
    figures = [{"caption": each.caption, "seen_by": by} for each, by in coverage.figures(state)]
    return {"sections": sections, "figures": figures}

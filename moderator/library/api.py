"""Lessons and the track record in JSON."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status

from moderator.accounts.tokens import signed_in
from moderator.library import actions, policy_api, preset_api
from moderator.library.listing import find_lessons
from moderator.library.models import Lesson
from moderator.library.owned import own_or_404
from moderator.library.track_record import Band, Calibration, track_records
from moderator.sessions.bodies import given
from moderator.sessions.schemas import Cursor, takes

router = Router()
router.add_router("", policy_api.router)
router.add_router("", preset_api.router)


class Member(Schema):
    id: str = Field(coerce_numbers_to_str=True)
    text: str
    origin: Literal["rollback", "outcome", "written", "general"]
    active: bool
    edited: bool
    learnt_at: datetime
    session_id: UUID | None
    session_title: str | None = Field(None, alias="session.title")


class LessonObject(Member):
    universal: bool
    members: list[Member]


class LessonPage(Schema):
    items: list[LessonObject]
    next: str | None


class ForecastObject(Schema):
    session_id: UUID
    session_title: str
    seat: str
    answer: str
    confidence: float
    right: bool
    brier: float


class RecordObject(Schema):
    model: str
    sessions: int
    forecasts: int
    right: int
    confidence: float
    brier: float
    calibration: Calibration
    summary: str
    bands: list[Band]
    recent: list[ForecastObject]


class RecordList(Schema):
    items: list[RecordObject]


@router.get("/lessons", response=LessonPage)
def list_lessons(request: HttpRequest, offset: Cursor = 0) -> dict[str, Any]:
    """Newest first. A general lesson holds its members, which are not listed again."""
    lessons, more = find_lessons(signed_in(request), offset)
    return {"items": lessons, "next": more and f"{request.path}?{more}"}


@router.post("/lessons", response={201: LessonObject}, openapi_extra=takes(actions.NewLesson))
def write_lesson(request: HttpRequest) -> Status[Lesson]:
    new = given(request, actions.NewLesson)
    return Status(201, actions.write(signed_in(request), new))


@router.patch(
    "/lessons/{lesson_id}",
    response={200: LessonObject, 204: None},
    openapi_extra=takes(actions.LessonChange),
)
def change_lesson(request: HttpRequest, lesson_id: str) -> Status[Lesson | None]:
    """Splitting a general lesson ends it, and gives 204."""
    user = signed_in(request)
    pk = own_or_404(Lesson, user, lesson_id).pk
    lesson = actions.change(user, pk, given(request, actions.LessonChange))
    return Status(200 if lesson else 204, lesson)


@router.delete("/lessons/{lesson_id}", response={204: None})
def delete_lesson(request: HttpRequest, lesson_id: str) -> Status[None]:
    actions.delete(signed_in(request), lesson_id)
    return Status(204, None)


@router.get("/track-record", response=RecordList)
def get_track_record(request: HttpRequest) -> dict[str, Any]:
    return {"items": track_records(signed_in(request))}

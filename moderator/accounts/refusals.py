"""A refusal as a response. It is in the lowest app, so that every view can use it."""

from typing import TypeVar

from django.conf import settings
from django.http import HttpResponse, JsonResponse

from moot.core.errors import Refusal, TooLarge

Response = TypeVar("Response", bound=HttpResponse)


def refused(refusal: Refusal, response: Response) -> Response:
    """The response, with the refusal's status and headers."""
    response.status_code = refusal.status
    for name, value in refusal.headers().items():
        response[name] = value
    return response


def in_json(refusal: Refusal) -> HttpResponse:
    return refused(refusal, JsonResponse(refusal.as_json()))


def in_text(refusal: Refusal, wording: str = "") -> HttpResponse:
    return refused(refusal, HttpResponse(wording or str(refusal), "text/plain; charset=utf-8"))


def body_too_large() -> TooLarge:
    """For Django's `RequestDataTooBig`."""
    most = (settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) // 10**6
    return TooLarge(f"A request may hold at most {most} MB.")

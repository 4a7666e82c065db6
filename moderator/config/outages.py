"""What a request is told when the database is away or full."""

import sys

from django.http import HttpRequest, HttpResponse
from django.views import defaults

from moderator.accounts.refusals import in_json, in_text
from moderator.sessions.database import OUTAGE
from moot.core.errors import Refusal


class Outage(Refusal):
    status = 503

    def headers(self) -> dict[str, str]:
        return {"Retry-After": "2"}


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it is handling the exception, wherever that was raised."""
    if not isinstance(sys.exception(), OUTAGE):
        return defaults.server_error(request)
    outage = Outage(
        "Moot’s database is unreachable, busy or full. What was saved is safe. Try again shortly."
    )
    return in_json(outage) if request.path.startswith("/api/") else in_text(outage)

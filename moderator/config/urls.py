from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import include, path, re_path
from django.views.decorators.csrf import csrf_exempt

from moderator.accounts.refusals import in_json
from moderator.config.api import api
from moderator.config.metrics import metrics
from moderator.sessions.models import Session
from moot.core.errors import Absent


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Session.objects.exists()
    except DatabaseError:
        return HttpResponse("The database is not ready.", status=503, content_type="text/plain")
    return HttpResponse("ok", content_type="text/plain")


@csrf_exempt
@login_not_required
def no_such_route(request: HttpRequest) -> HttpResponse:
    return in_json(Absent("There is no such route. See /api/openapi.json."))


handler500 = "moderator.config.outages.server_error"

urlpatterns = [
    path("healthz", healthz),
    path("metrics", metrics),
    path("api/", api.urls),
    re_path("^api/", no_such_route),
    path("", include("moderator.accounts.urls")),
    path("", include("moderator.sessions.urls")),
    path("", include("moderator.history.urls")),
    path("", include("moderator.library.urls")),
    path("", include("moderator.networks.views.urls")),
    path("", include("moderator.notices.urls")),
    path("", include("moderator.protocols.urls")),
]

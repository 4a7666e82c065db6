"""The JSON API: tokens, errors and the apps' routes."""

from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError
from ninja.operation import Operation
from ninja.security import HttpBearer

from moderator.accounts.limits import bearer_of
from moderator.accounts.models import User
from moderator.accounts.refusals import body_too_large, in_json
from moderator.history.api import router as history
from moderator.library.api import router as library
from moderator.networks.api import router as networks
from moderator.networks.joining import TOKEN_PREFIX
from moderator.networks.seats.api import router as seats
from moderator.sessions.api import router as sessions
from moderator.sessions.models import Session
from moot.core.errors import Absent, Invalid, NoToken, Refusal


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return bearer_of(request, token)


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients name their methods by it, so it cannot follow the module's name."""
        return operation.view_func.__name__


api = Api(title="Moot", version="1", auth=Token(), docs_url=None, urls_namespace="api")
api.add_router("", sessions)
api.add_router("", history)
api.add_router("", library)
api.add_router("", networks)
api.add_router("", seats)


@api.exception_handler(Refusal)
def _refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return in_json(refusal)


@api.exception_handler(ValidationError)
def _bad_parameter(request: HttpRequest, error: ValidationError) -> HttpResponse:
    first = error.errors[0]
    return in_json(Invalid(first["msg"], (str(first["loc"][-1]),)))


@api.exception_handler(AuthenticationError)
def _no_token(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    advice = "Send a valid token as “Authorization: Bearer …”. Account makes one."
    if TOKEN_PREFIX in request.headers.get("Authorization", ""):
        advice = (
            "An agent’s token opens only its network’s routes, until it is removed or the token "
            "is replaced. The moderator can give it a new one."
        )
    return in_json(NoToken(advice))


@api.exception_handler(Http404)
def _not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return in_json(Absent(str(error)))


@api.exception_handler(RequestDataTooBig)
def _too_big(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    return in_json(body_too_large())


@api.exception_handler(Session.DoesNotExist)
def _just_deleted(request: HttpRequest, error: Session.DoesNotExist) -> HttpResponse:
    return in_json(Absent("There is no such session."))

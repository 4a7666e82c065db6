"""Turning an SDK's exception into a cause that a person can act on."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, TypedDict

import httpx2

from moot.core.calls import FaultKind
from moot.core.words import clipped
from moot.providers.base import Connection, ProviderError

_NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|credits|balance)|credit balance|billing_(error|hard_limit|not_active)"
    r"|spend[_ ]limit|usage limits",
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ](length|window|size|limit)|maximum (context|model length)|prompt is too long",
    re.IGNORECASE,
)
# OpenAI's 429 for one request that is larger than the account's tokens for a whole minute.
_NEVER_ADMITTED = "Request too large"
_TRY_AGAIN = re.compile(r"try again in (?:(\d{1,4})m)?(\d{1,6}(?:\.\d+)?)(m?s)")
_ABOUT_EFFORT = re.compile(r"effort|not support thinking|think value", re.IGNORECASE)
_ABOUT_FORM = re.compile(r"schema|grammar|response_format|structured.output", re.IGNORECASE)
_ABOUT_TOOLS = re.compile(r"\btool|function.call", re.IGNORECASE)
# Errors that arrive inside a stream come under status 200, and say what they are in a code.
_STATUS_OF_CODE = {
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
    "server_is_overloaded": 503,
    "service_unavailable_error": 503,
    "timeout_error": 504,
    "api_error": 500,
    "server_error": 500,
    "authentication_error": 401,
}


class _Maybe(TypedDict):
    maybe_form: bool
    maybe_tools: bool
    maybe_effort: bool


@contextmanager
def explained(connection: Connection, sdk: Any) -> Iterator[None]:
    """Raise `ProviderError` for what `sdk` raises. Both SDKs name their exceptions alike."""
    name = connection.name
    try:
        yield
    except sdk.APIStatusError as error:
        raise refusal(connection, error.status_code, error.body, error.response.headers) from None
    except (sdk.APIConnectionError, httpx2.HTTPError) as error:
        cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            raise ProviderError(
                f"Could not reach {name} at {connection.address}: {cause}."
            ) from None
        if isinstance(cause, httpx2.TimeoutException):
            raise ProviderError(f"{name} did not answer in time.", billed=True) from None
        raise ProviderError(f"The connection to {name} dropped.", billed=True) from None
    except httpx2.InvalidURL:
        raise ProviderError(f"{connection.address} is not a valid address for {name}.") from None
    except sdk.APIError as error:
        raise refusal(connection, 200, error.body or error.message) from None
    except (ValueError, TypeError, AttributeError):
        message = f"{name} sent something that is not a model’s reply. Check its address."
        raise ProviderError(message, billed=True) from None


def refusal(
    connection: Connection, status: int, body: object, headers: Mapping[str, str] | None = None
) -> ProviderError:
    name, billed, headers = connection.name, status == 200, headers or {}
    codes, said = _read(body)
    detail, advice = quotation(connection, said), headers.get("x-should-retry")
    if billed:
        stated = (int(code) if re.fullmatch(r"[45]\d\d", code) else None for code in codes)
        status = next(filter(None, [*stated, *map(_STATUS_OF_CODE.get, codes)]), 400)
    clues = " ".join([*codes, detail])
    if status == 402 or _NO_CREDIT.search(clues):
        return ProviderError(f"Your {name} account is out of credit or quota.{detail}")
    if status == 401:
        # Its message is left out, since it may quote part of the key.
        return ProviderError(f"{name} rejected the API key (401). Save a new one in Settings.")
    if status == 429 and _NEVER_ADMITTED in said:
        return ProviderError(f"The request is too long for your rate limit.{detail}", "context")
    if status == 429 and advice != "false":
        return ProviderError(f"{name} hit a rate limit.", "rate", wait=_wait(headers, said))
    if status == 413 or _TOO_LONG.search(clues):
        return ProviderError(f"The request is too long for the model.{detail}", "context")
    # Some servers refuse a schema or tools with a 500, or inside the stream. Those must name it.
    turned_away = status in (400, 422) and not billed
    maybe = _Maybe(
        maybe_form=turned_away or bool(_ABOUT_FORM.search(clues)),
        maybe_tools=turned_away or bool(_ABOUT_TOOLS.search(clues)),
        maybe_effort=turned_away and bool(_ABOUT_EFFORT.search(clues)),
    )
    if status == 404:
        bare = connection.kind == "chat" and not connection.base_url.endswith("/v1")
        hint = " Most addresses end in /v1." * bare
        message = f"{name} has no such model or address (404).{hint}{detail}"
        return ProviderError(message, **maybe)
    if status >= 500 or status in (408, 409) or advice == "true":  # as both SDKs retry
        message = f"{name} is overloaded or failing ({status}).{detail}"
        kind: FaultKind = "final" if advice == "false" else "busy"
        return ProviderError(message, kind, wait=_wait(headers, said), billed=billed, **maybe)
    message = f"{name} refused the request ({status}).{detail}"
    return ProviderError(message, billed=billed, **maybe)


def quotation(connection: Connection, said: str) -> str:
    """A provider's own words, to follow Moot's."""
    said = clipped(connection.redact(said), 300)
    return f" It said: “{said}”" if said else ""


def _read(body: object) -> tuple[list[str], str]:
    """An error's codes and its message, from either protocol's shape or from plain text."""
    if isinstance(body, dict) and "error" in body:
        body = body["error"]
    if not isinstance(body, dict):
        text = str(body or "")
        return [], "" if text.lstrip().startswith("<") else text
    codes = [str(body[key]) for key in ("code", "type") if body.get(key)]
    return codes, str(body.get("message") or body.get("detail") or "")


def _wait(headers: Mapping[str, str], said: str) -> float | None:
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", value := headers.get(header, "").strip()):
            return float(value) * unit
    with suppress(KeyError, ValueError):
        return max(parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(), 0)
    if told := _TRY_AGAIN.search(said):  # An error inside a stream has no headers.
        minutes, amount, suffix = told.groups("0")
        return int(minutes) * 60 + float(amount) / (1000 if suffix == "ms" else 1)
    return None

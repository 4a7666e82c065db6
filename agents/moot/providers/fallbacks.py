"""Asking again without what a server refused. These are a provider's only repeats."""

import time
from contextlib import closing
from dataclasses import replace

from moot.core.prompts import Request
from moot.providers.base import End, Pieces, ProviderError, Send, Words
from moot.providers.blanks import filling_blanks
from moot.providers.hangup import Hangup

_REMEMBERED = 600  # seconds, since a passing fault looks the same as a refusal


def with_fallbacks(send: Send) -> Send:
    return filling_blanks(_form_optional(_effort_optional(send)))


def _effort_optional(send: Send) -> Send:
    """A session's effort goes to every seat, and a model that does not reason refuses it."""

    def sending(request: Request, hangup: Hangup) -> Pieces:
        try:
            yield from send(request, hangup)
        except ProviderError as error:
            if hangup.done or not (request.call.effort and error.maybe_effort):
                raise
            plain = request.call.model_copy(update={"effort": None})
            yield from send(replace(request, call=plain), hangup)

    return sending


def _form_optional(send: Send) -> Send:
    """The prompt also gives the form in words, so a model that refuses it is asked without."""
    formless_until: dict[str, float] = {}

    def sending(request: Request, hangup: Hangup) -> Pieces:
        refused = began = False
        if request.form and formless_until.get(request.model_id, 0) <= time.monotonic():
            try:
                with closing(send(request, hangup)) as pieces:
                    for piece in pieces:
                        began = began or piece != Words("")
                        yield piece
                return
            except ProviderError as error:
                if began or hangup.done or not error.maybe_form:
                    raise
                refused = True
        with closing(send(replace(request, form=None), hangup)) as pieces:
            for piece in pieces:
                if refused and isinstance(piece, End):  # Only this shows that it was the form.
                    formless_until[request.model_id] = time.monotonic() + _REMEMBERED
                yield piece

    return sending

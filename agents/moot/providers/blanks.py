"""Labelled lines from a small model: it writes JSON under a schema, and code writes the lines."""

from contextlib import closing
from dataclasses import replace

from pydantic_core import from_json

from moot.core.cues import Blanks
from moot.core.prompts import Request
from moot.core.schemas import Schema, one_of, record, several
from moot.providers.base import End, Pieces, Send, Words
from moot.providers.hangup import Hangup

_PROSE = {"type": "string", "minLength": 1, "maxLength": 500}


def filling_blanks(send: Send) -> Send:
    def sending(request: Request, hangup: Hangup) -> Pieces:
        if not request.blanks:
            return send(request, hangup)
        return _as_lines(send(replace(request, form=_schema(request.blanks)), hangup))

    return sending


def _schema(blanks: Blanks) -> Schema:
    fields = {label: one_of(choices) if choices else _PROSE for label, choices in blanks.labels}
    return record(answers=several(record(**fields), blanks.least, blanks.most))


def _as_lines(pieces: Pieces) -> Pieces:
    """A server that ignored the schema is passed through."""
    raw = shown = ""
    with closing(pieces):
        for piece in pieces:
            if isinstance(piece, Words | End):
                raw += piece.text if isinstance(piece, Words) else ""
                text = _lines(raw, ended=isinstance(piece, End))
                new = text[len(shown) :] if text.startswith(shown) else ""
                shown += new
                yield Words(new)
            if not isinstance(piece, Words):
                yield piece


def _lines(raw: str, *, ended: bool) -> str:
    if raw.strip()[:1] not in ("", "{"):
        return raw
    try:
        answers = from_json(raw, allow_partial="trailing-strings")["answers"]
        records = ("\n".join(f"{k}: {v}" for k, v in each.items()) for each in answers)
        text = "\n\n".join(filter(None, records))
    except (ValueError, LookupError, TypeError, AttributeError):
        return raw if ended else ""
    return text or ("None" if ended and "]" in raw else "")

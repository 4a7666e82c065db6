"""Presets in JSON."""

from datetime import datetime
from typing import Any, Self

from django.http import HttpRequest, HttpResponse
from ninja import Field, Router, Schema, Status
from pydantic import model_validator

from moderator.accounts.tokens import signed_in
from moderator.library import presets
from moderator.library.models import Preset
from moderator.library.owned import by_name, own_or_404
from moderator.sessions import log
from moderator.sessions.access import visible_session_or_404
from moderator.sessions.bodies import given
from moderator.sessions.describe import session_object
from moderator.sessions.idempotency import once
from moderator.sessions.schemas import SessionObject, json_body, takes
from moderator.sessions.submit import line_up, open_session
from moot.catalog import ENGINE
from moot.core.errors import Invalid
from moot.presets import Extract, extract, merged, of_session
from moot.readers import strict_json

router = Router()


class NewPreset(presets.Named):
    line_up: dict[str, Any] | None = Field(None, description="The keys of a session file.")
    file: str | None = Field(None, description="The text of a session file.")
    session: str | None = Field(None, description="The id of a session.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.line_up, self.file, self.session].count(None) != 2:
            raise ValueError("give one of line_up, file and session")
        return self


class PresetObject(Schema):
    id: str = Field(coerce_numbers_to_str=True)
    name: str
    line_up: dict[str, Any]
    saved_at: datetime


class SavedPreset(PresetObject):
    left_out: list[str] = Field(description="The given keys that are no part of a line-up.")
    warnings: list[str]


class PresetList(Schema):
    items: list[PresetObject]
    next: None = None


@router.get("/presets", response=PresetList)
def list_presets(request: HttpRequest) -> dict[str, Any]:
    return {"items": by_name(Preset, signed_in(request))}


@router.post("/presets", response={201: SavedPreset}, openapi_extra=takes(NewPreset))
def save_preset(request: HttpRequest) -> Status[dict[str, Any]]:
    user, new = signed_in(request), given(request, NewPreset)
    warnings: list[str] = []
    if new.session is not None:
        state = log.current_state(visible_session_or_404(user, new.session))
        found = Extract(of_session(state), [])
    elif new.file is not None:
        found, warnings = presets.read_file(new.file.encode(errors="replace"))
    else:
        found = extract(new.line_up)
    saved = PresetObject.from_orm(presets.save(user, new, found.keys)).model_dump()
    return Status(201, saved | {"left_out": found.left_out, "warnings": warnings})


@router.get("/presets/{preset_id}", response=PresetObject)
def get_preset(request: HttpRequest, preset_id: str) -> Preset:
    return own_or_404(Preset, signed_in(request), preset_id)


@router.patch(
    "/presets/{preset_id}", response=PresetObject, openapi_extra=takes(presets.PresetChange)
)
def change_preset(request: HttpRequest, preset_id: str) -> Preset:
    wanted = given(request, presets.PresetChange)
    return presets.change(signed_in(request), preset_id, wanted)


@router.delete("/presets/{preset_id}", response={204: None})
def delete_preset(request: HttpRequest, preset_id: str) -> Status[None]:
    own_or_404(Preset, signed_in(request), preset_id).delete()
    return Status(204, None)


@router.get("/presets/{preset_id}/file")
def download_preset(request: HttpRequest, preset_id: str) -> HttpResponse:
    """As a session file, in YAML."""
    return presets.as_a_file(own_or_404(Preset, signed_in(request), preset_id))


@router.post(
    "/presets/{preset_id}/sessions",
    response={201: SessionObject},
    openapi_extra=json_body({"type": "object"}),
)
def start_from_preset(request: HttpRequest, preset_id: str) -> Status[dict[str, Any]]:
    """The body is a session file, whose keys go over the preset's."""
    user = signed_in(request)
    preset = own_or_404(Preset, user, preset_id)
    if not isinstance(body := strict_json.loads(request.body), dict):
        raise Invalid("expected keys and values")
    lineup = line_up(ENGINE.parse_spec(merged(preset.line_up, body)))
    return Status(
        201, once(request, body, lambda: session_object(open_session(lineup, actor=user)))
    )

"""A user's presets: line-ups that they keep under a name."""

import json
import re
from typing import Annotated, Any

from django.db import transaction
from django.http import HttpResponse
from django.utils import timezone
from pydantic import Field

from moderator.accounts.models import User
from moderator.library.models import Preset
from moderator.library.owned import called, lock, own_or_404, require_unused
from moderator.sessions.files import file_response
from moot import presets
from moot.core.errors import Conflict, Invalid
from moot.core.spec import Spec
from moot.core.values import Input, Line
from moot.readers.session_file import read_session_file

MAX_OWN = 100
MAX_NAME = 80
MAX_BYTES = 100_000

PresetName = Annotated[Line, Field(max_length=MAX_NAME)]


class Named(Input):
    name: PresetName
    replace: bool = Field(False, description="Take the place of a preset of the same name.")


class PresetChange(Input):
    """What is left out stays as it is."""

    name: PresetName | None = None
    line_up: dict[str, Any] | None = None


@transaction.atomic
def save(user: User, named: Named, keys: presets.Keys) -> Preset:
    """`keys` come from `moot.presets`, which lets nothing but a line-up through."""
    lock(user.pk)
    same = called(Preset, user, named.name) if named.replace else None
    if not same and Preset.objects.filter(owner=user).count() >= MAX_OWN:
        raise Conflict(f"You have {MAX_OWN} presets, which is the limit. Delete one first.")
    return _store(user, same or Preset(owner=user), named.name, keys)


@transaction.atomic
def change(user: User, preset_id: int | str, wanted: PresetChange) -> Preset:
    lock(user.pk)
    preset = own_or_404(Preset, user, preset_id)
    keys = preset.line_up if wanted.line_up is None else presets.extract(wanted.line_up).keys
    return _store(user, preset, wanted.name or preset.name, keys)


def _store(user: User, preset: Preset, name: str, keys: presets.Keys) -> Preset:
    require_unused(Preset, user, name, but=preset)
    text = json.dumps(keys, ensure_ascii=False)
    if len(text.encode()) > MAX_BYTES:
        raise Invalid(f"a preset may be at most {MAX_BYTES // 1000} KB. Shorten its stances")
    preset.name, preset.keys, preset.saved_at = name, text, timezone.now()
    preset.save()
    return preset


def read_file(data: bytes) -> tuple[presets.Extract, list[str]]:
    """Its line-up, and any warnings. No file that it names is opened."""
    found: list[presets.Extract] = []

    def parse(document: object) -> Spec:
        found.append(presets.extract(document))
        return presets.spec_of(found[0].keys)

    warnings = read_session_file(data, parse)[1]
    return found[0], warnings


def as_a_file(preset: Preset) -> HttpResponse:
    name = re.sub(r'[\\/:*?"<>|\x00-\x1f\x7f]', " ", preset.name).strip(". ") or "preset"
    content = presets.session_file(preset.line_up)
    return file_response(f"{name}.yaml", content, "application/yaml; charset=utf-8")

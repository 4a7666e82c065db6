"""A file or an address that a person brings to a session."""

import binascii
import re
from base64 import b64decode
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from pydantic import PrivateAttr, model_validator

from moot.core.documents import MAX_FILE_BYTES, digest_of
from moot.core.values import Input, Line, Link
from moot.core.words import clipped, storable

_NAME_LENGTH = 120


class Attachment(Input):
    """A `url`, or a `name` with the file's `text` or `base64`. A string is a URL."""

    name: Line | None = None
    url: Link | None = None
    text: str | None = None
    base64: str | None = None
    _bytes: bytes | None = PrivateAttr(None)

    @classmethod
    def of_file(cls, name: str, data: bytes) -> Self:
        attachment = cls(name=clipped(storable(name), _NAME_LENGTH) or "A file", text="")
        attachment._bytes = data
        return attachment

    @model_validator(mode="before")
    @classmethod
    def _from_a_url(cls, given: Any) -> Any:
        if not isinstance(given, str):
            return given
        scheme, _, rest = given.strip().partition("://")
        if scheme.lower() not in ("http", "https"):
            raise ValueError(
                f"“{clipped(storable(given), 80)}” is not an address that starts with https://. "
                "Only a session file can name a path"
            )
        return {"url": f"{scheme.lower()}://{rest}"}

    @model_validator(mode="after")
    def _has_one_content(self) -> Self:
        if sum(content is not None for content in (self.url, self.text, self.base64)) != 1:
            raise ValueError("give one of url, text and base64")
        if not (self.url or self.name):
            raise ValueError("a file needs a name")
        if re.match(r"https?://[^/?#]*@", self.url or ""):  # It would be in the log for good.
            raise ValueError("an address with a user name or a password in it is not fetched")
        if self.base64 is not None:
            try:
                self._bytes = b64decode("".join(self.base64.split()), validate=True)
            except (binascii.Error, ValueError):
                raise ValueError("this is not base64") from None
        return self

    @property
    def title(self) -> str:
        return self.name or clipped((self.url or "").partition("://")[2], _NAME_LENGTH)

    @cached_property
    def data(self) -> bytes:
        return storable(self.text or "").encode() if self._bytes is None else self._bytes

    @cached_property
    def digest(self) -> str | None:
        """None where there is no file to keep: for an address, and for a file that is too large."""
        return None if self.url or len(self.data) > MAX_FILE_BYTES else digest_of(self.data)


def blobs_of(attachments: Iterable[Attachment]) -> dict[str, bytes]:
    return {each.digest: each.data for each in attachments if each.digest}

"""Any file that a person brings as evidence or for review, as a `Document`."""

from moot.core.documents import MAX_FILE_BYTES, Document
from moot.readers.documents import child, refusals
from moot.readers.documents.as_written import read_as_written
from moot.readers.documents.kinds import binary_kind, charset_of, text_kind
from moot.readers.text import decode_any


def read_document(
    data: bytes, name: str, media_type: str | None = None
) -> tuple[Document, dict[str, bytes]]:
    """The document, and its figures' images by their digests. Raises `Invalid` with the reason."""
    if len(data) > MAX_FILE_BYTES:
        raise refusals.too_large(f"a file may be at most {MAX_FILE_BYTES // 10**6} MB")
    if kind := binary_kind(data, name):
        return child.read(kind, data)
    if not (decoded := decode_any(data, charset_of(data, media_type))):
        raise refusals.not_text(name)
    if not decoded.text.strip():
        raise refusals.empty()
    kind = text_kind(decoded.text, name, media_type)
    if kind not in ("csv", "html"):
        return read_as_written(kind, decoded), {}
    document, images = child.read(kind, decoded.text.encode())
    warnings = (*decoded.warnings, *document.warnings)
    return document.model_copy(update={"warnings": warnings}), images

"""Bytes to text, in whichever encoding an editor saved them."""

import codecs

from moot.core.errors import Invalid

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> tuple[str, str | None]:
    """The text, and a warning if its encoding had to be guessed."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding).rstrip("\x1a"), None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    # Western text has an accent here and there. Other scripts read as Windows-1252 are all accents.
    if encoding == "utf-8-sig" and not _has_run_of_high_bytes(data):
        try:
            warning = f"line {line} is not UTF-8, so the file was read as Windows-1252"
            return data.decode("cp1252"), warning
        except UnicodeDecodeError:
            pass
    raise Invalid(f"line {line}: this is not UTF-8 text. Save the file as UTF-8")


def _has_run_of_high_bytes(data: bytes) -> bool:
    return b"\1" * 4 in data.translate(bytes(byte >> 7 for byte in range(256)))

"""Bytes to text, in whichever encoding an editor saved them."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from moot.core.errors import Invalid

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# What may be guessed, and its usual name.
_LEGACY = {f"cp{page}": f"Windows-{page}" for page in (874, *range(1250, 1259))} | {
    "gb18030": "GB18030",
    "big5hkscs": "Big5",
    "cp932": "Shift-JIS",
    "euc_jis_2004": "EUC-JP",
    "cp949": "EUC-KR",
    "koi8-r": "KOI8-R",
    "utf-16-le": "UTF-16",
    "utf-16-be": "UTF-16",
}
# As in a browser, a label stands for the larger set that pages with that label really use.
_MEANT = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "shift_jis": "cp932",
    "euc_jp": "euc_jis_2004",
    "euc_kr": "cp949",
}
_CONTROL = re.compile("[\0-\x08\x0e-\x19\x1c-\x1f]")
_LONG_AND_PLAIN = re.compile(rb"(?<=[\t-~]{20})[\t-~]+(?=[\t-~]{20})")
_CONFIDENT = 0.05
_SAMPLED = 200_000


class Decoded(NamedTuple):
    text: str
    encoding: str  # Encoding the text with it gives the file back.
    warnings: tuple[str, ...] = ()


def decode(data: bytes) -> tuple[str, str | None]:
    """The text, and a warning if its encoding had to be guessed."""
    encoding = _unicode_form(data)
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


def decode_any(data: bytes, declared: str | None = None) -> Decoded | None:
    """Prose in any script, where a guess is better than a refusal. None if it is not text."""
    decoded = _as_unicode(data) or _as_declared(data, declared) or _as_guessed(data)
    if not decoded:
        return None
    text = decoded.text.rstrip("\0\x1a")
    if len(_CONTROL.findall(text, 0, _SAMPLED)) > 1 + min(len(text), _SAMPLED) / 100:
        return None
    if "\0" in text:
        warning = "It has NUL characters, which were left out."
        return Decoded(text.replace("\0", ""), decoded.encoding, (*decoded.warnings, warning))
    return decoded._replace(text=text)


def _unicode_form(data: bytes) -> str:
    if marked := next((name for mark, name in _MARKS if data.startswith(mark)), None):
        return marked
    if b"\0" in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def _as_unicode(data: bytes) -> Decoded | None:
    encoding = _unicode_form(data)
    if encoding == "utf-8-sig" and not data.startswith(codecs.BOM_UTF8):
        encoding = "utf-8"
        if data.rstrip(b"\0").count(0, 0, _SAMPLED) > 1 + min(len(data), _SAMPLED) / 50:
            return None  # UTF-16 without its mark can pass for ASCII.
    with suppress(UnicodeDecodeError):
        return Decoded(data.decode(encoding), encoding)
    text = data.decode(encoding, "replace")
    damaged = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - damaged
    marked = encoding in ("utf-8-sig", "utf-16", "utf-32")
    if marked or (encoding == "utf-8" and sound > 3 * damaged):
        return Decoded(text, encoding, _damage(text))
    return None


def _as_declared(data: bytes, label: str | None) -> Decoded | None:
    with suppress(LookupError, ValueError):
        encoding = codecs.lookup(label or "").name
        encoding = _MEANT.get(encoding, encoding)
        if encoding in _LEGACY or encoding.startswith("iso8859"):
            return Decoded(data.decode(encoding), encoding)
    return None


def _as_guessed(data: bytes) -> Decoded | None:
    import chardet

    sample = _LONG_AND_PLAIN.sub(b" ", data)[:_SAMPLED]  # It would drown a few foreign words.
    guess = chardet.detect(sample, include_encodings=_LEGACY, compat_names=False)
    if not guess["encoding"]:
        return None
    doubtful = guess["confidence"] < _CONFIDENT and not _has_run_of_high_bytes(sample)
    if (encoding := "cp1252" if doubtful else codecs.lookup(guess["encoding"]).name) not in _LEGACY:
        return None
    text = data.decode(encoding, "replace")
    warning = (
        f"It is not UTF-8, and was read as {_LEGACY[encoding]}. "
        "If letters look wrong, save it as UTF-8 and add it again."
    )
    return Decoded(text, encoding, (warning, *_damage(text)))


def _damage(text: str) -> tuple[str, ...]:
    if (first := text.find("\ufffd")) < 0:
        return ()
    line = text.count("\n", 0, first) + 1
    return (f"Some characters are damaged, the first on line {line}. They are shown as \ufffd.",)


def _has_run_of_high_bytes(data: bytes) -> bool:
    return b"\1" * 4 in data.translate(bytes(byte >> 7 for byte in range(256)))
